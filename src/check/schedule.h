#pragma once

#include <tufa/check.h>
#include <tufa/script.h>
#include <tufa/statements.h>

#include <deque>

#include "catalog/catalog.h"
#include "check/outline.h"

// Files of SQL as statements that wait for each other.
namespace tufa::core {

struct FileStatement;

// A name that the files make or change.
struct Model {
  // What one file does with it.
  struct Writer {
    const FileStatement* first_change;
    const FileStatement* last_change;
    const FileStatement* last_use;
  };

  std::string key;
  bool is_private = false;  // It is temporary, or its file drops it again. Other files do not see it.
  const FileStatement* maker = nullptr;
  const FileStatement* second_maker = nullptr;  // In another file, which is a mistake.
  std::vector<Writer> writers;                  // The maker's file first, and then in the order of files.
  // While the statements run: the refused one that it, or a change to it, is missing for.
  const FileStatement* fault = nullptr;
};

struct ModelUse {
  Model* model;
  ObjectName name;
  std::optional<NameChange::Effect> effect;  // None for a read.
  bool is_needed = true;
};

struct Wait {
  const FileStatement* statement;
  const ModelUse* cause;
  bool is_needed;  // Otherwise it gives way in a cycle.
};

struct FileStatement {
  size_t file;
  size_t index;     // It grows along its file.
  Statement start;  // Only the place.
  StatementWithOptions sql;
  Outline outline;
  std::optional<size_t> undone_from;  // The BEGIN or SAVEPOINT before it, if a ROLLBACK undoes it.
  std::optional<size_t> rolls_back_to;
  bool is_rolled_back_to = false;
  std::vector<ModelUse> uses;
  std::vector<Wait> waits;
  std::vector<Wait> cycle;  // If it waits for itself: its own wait, and those that lead back to it.
};

struct LinkedFiles {
  std::vector<std::vector<FileStatement>> files;
  std::deque<Model> models;
};

// models.cpp
// Fills in the models, and each statement's uses and waits.
void link_models(LinkedFiles& linked, const Catalog& catalog, const Limits& limits);

// schedule.cpp
// All the statements, each after those before it in its file and those that it waits for. One statement of each cycle
// is given its `cycle`, and goes ahead.
std::vector<const FileStatement*> schedule(LinkedFiles& linked);

}  // namespace tufa::core
