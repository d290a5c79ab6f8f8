#pragma once

#include "check/schedule.h"

namespace tufa::core {

// Its statements, each with the SETs that reach it, and with what a ROLLBACK undoes.
std::vector<FileStatement> split_file(const SqlFile& file, size_t position);

// A CREATE VIEW in a file that the catalog was loaded from.
struct LoadedView {
  FileStatement statement;
  std::string scannable;  // The statement's text as the loader read it, at the same offsets.
  const Table* view;
};

// Those that the catalog still has under their names. The file may be any dump.
std::vector<LoadedView> loaded_views(const SqlFile& file, size_t position, const Catalog& catalog);

}  // namespace tufa::core
