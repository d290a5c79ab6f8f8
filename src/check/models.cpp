#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "check/schedule.h"

namespace tufa::core {
namespace {

// Equal for the names that mean one thing. Each part follows a NUL, which no name holds, so a name without its
// schema has a suffix of the full name's key.
std::string key_of(List<Name> path, bool is_type) {
  std::string key;
  for (const Name& part : path.size() == 2 && is_default_schema(path[0]) ? path.last(1) : path)
    key += '\0' + lower(part.text);
  return key + '\0' + (is_type ? "type" : "");
}

std::string key_of(const ObjectName& name) { return key_of(name.path(), name.is_type); }

class ModelLinker {
 public:
  ModelLinker(LinkedFiles& linked, const Catalog& catalog)
      : linked_(linked), catalog_(catalog), private_(linked.files.size()) {}

  void find_private_names(size_t file) {
    struct History {
      const FileStatement* first_change = nullptr;
      const FileStatement* last_maker = nullptr;
      bool is_gone = false;
    };
    std::map<std::string, History> histories;
    for (const FileStatement& statement : linked_.files[file]) {
      for (const auto& [effect, name] : statement.outline.changes) {
        (name.is_type ? type_words_ : table_words_).insert(Name(name.parts.back()));
        History& history = histories[key_of(name)];
        const bool is_new = !name.is_type && in_catalog(name) == nullptr;
        // Of what is rolled back, only a new table concerns other files: it must not meet one of theirs.
        const bool makes_new = effect == NameChange::Effect::Make && (is_new || statement.outline.is_temporary) &&
                               (history.last_maker == nullptr || history.is_gone);
        if (statement.undone_from && !makes_new) continue;
        if (history.first_change == nullptr) history.first_change = &statement;
        if (effect == NameChange::Effect::Make) history.last_maker = &statement;
        history.is_gone = is_new && (effect == NameChange::Effect::Drop || statement.undone_from);
      }
    }
    for (const auto& [key, history] : histories) {
      if (history.last_maker == nullptr || (!history.last_maker->outline.is_temporary && !history.is_gone)) continue;
      private_[file][key] = &linked_.models.emplace_back(
          Model{.key = key, .is_private = true, .writers = {{history.first_change, nullptr, nullptr}}});
    }
  }

  // A CREATE ... IF NOT EXISTS gives way to a plain one.
  void add_maker(const FileStatement& statement, const ObjectName& name) {
    const auto own = private_[statement.file].find(key_of(name));
    if (statement.undone_from && own == private_[statement.file].end()) return;
    Model& model = own != private_[statement.file].end() ? *own->second : shared(name.path(), name.is_type);
    if (model.maker != nullptr && (model.maker->file == statement.file || statement.outline.if_not_exists)) return;
    if (model.maker == nullptr || model.maker->outline.if_not_exists) {
      model.maker = &statement;
    } else if (model.second_maker == nullptr) {
      model.second_maker = &statement;
    }
  }

  void add_changes(FileStatement& statement) {
    for (const auto& [effect, name] : statement.outline.changes) {
      const auto own = private_[statement.file].find(key_of(name));
      if (own != private_[statement.file].end()) {
        statement.uses.push_back({own->second, name, effect});
        continue;
      }
      // It needs the model, but leaves it as it is.
      if (statement.undone_from) {
        for (Model* model : find_shared(name)) statement.uses.push_back({model, name, std::nullopt, false});
        continue;
      }
      const Table* stored = effect == NameChange::Effect::Make ? nullptr : in_catalog(name);
      const std::vector<Model*> found = stored != nullptr ? std::vector<Model*>() : find_shared(name);
      Model& model =
          found.size() == 1 ? *found[0] : shared(stored != nullptr ? stored->path : name.path(), name.is_type);
      statement.uses.push_back({&model, name, effect});
      // A file can neither make nor drop what another makes.
      const bool is_foreign = model.maker != nullptr && model.maker->file != statement.file;
      if (is_foreign && (effect == NameChange::Effect::Make || statement.outline.kind == Outline::Kind::Drop)) continue;
      if (model.writers.empty() || model.writers.back().first_change->file != statement.file)
        model.writers.push_back({&statement, nullptr, nullptr});
      model.writers.back().last_change = &statement;
    }
  }

  void add_reads(FileStatement& statement, const Limits& limits) {
    const auto is_of_interest = [&](const Name& word, bool is_type) {
      return (is_type ? type_words_ : table_words_).contains(word);
    };
    for (const NameRead& read : reads_of(statement.sql.text, statement.outline, limits, is_of_interest)) {
      const auto own = private_[statement.file].find(key_of(read.name));
      const bool is_own =
          own != private_[statement.file].end() && own->second->writers[0].first_change->index < statement.index;
      for (Model* model : is_own ? std::vector{own->second} : find_shared(read.name))
        statement.uses.push_back({model, read.name, std::nullopt, read.is_needed});
    }
  }

 private:
  const Table* in_catalog(const ObjectName& name) const try {
    return name.is_type ? nullptr : catalog_.find_declared(name.path(), name.span);
  } catch (const Failure&) {
    return nullptr;  // The statement will be refused for it.
  }

  Model& shared(List<Name> path, bool is_type) {
    const auto [entry, is_new] = shared_.try_emplace(key_of(path, is_type));
    if (is_new) {
      entry->second = &linked_.models.emplace_back(Model{.key = entry->first});
      by_last_part_[key_of(path.last(1), is_type)].push_back(entry->second);
    }
    return *entry->second;
  }

  // As the catalog will look it up: by its exact name, or else in any schema.
  std::vector<Model*> find_shared(const ObjectName& name) const {
    const std::string key = key_of(name);
    if (const auto exact = shared_.find(key); exact != shared_.end()) return {exact->second};
    const auto candidates = by_last_part_.find(key_of(name.path().last(1), name.is_type));
    if (candidates == by_last_part_.end() || (!name.is_type && catalog_.find_exactly(name.path()) != nullptr))
      return {};
    std::vector<Model*> found = candidates->second;
    const bool has_default_schema = name.parts.size() == 2 && is_default_schema(name.path()[0]);
    std::erase_if(found, [&](const Model* model) { return has_default_schema || !model->key.ends_with(key); });
    return found;
  }

  LinkedFiles& linked_;
  const Catalog& catalog_;
  std::vector<std::map<std::string, Model*>> private_;  // By file.
  std::unordered_map<std::string, Model*> shared_;
  std::unordered_map<std::string, std::vector<Model*>> by_last_part_;
  std::unordered_set<Name, NameHash> table_words_;
  std::unordered_set<Name, NameHash> type_words_;
};

// The end, if that file does not change it.
std::vector<Model::Writer>::iterator writer_in(Model& model, size_t file) {
  const auto file_of = [](const Model::Writer& writer) { return writer.first_change->file; };
  if (model.writers.empty() || file_of(model.writers[0]) == file) return model.writers.begin();
  const auto found = std::ranges::lower_bound(model.writers.begin() + 1, model.writers.end(), file, {}, file_of);
  return found != model.writers.end() && file_of(*found) == file ? found : model.writers.end();
}

// Files that change a model take turns, and the others see what the last one leaves.
void add_waits(FileStatement& statement, const ModelUse& use) {
  Model& model = *use.model;
  if (model.is_private || model.writers.empty()) return;
  if (model.maker != nullptr && model.maker->file != statement.file) {
    if (statement.outline.kind == Outline::Kind::Drop && !statement.undone_from) return;
    statement.waits.push_back({model.maker, &use, use.is_needed});
  }
  const auto own = writer_in(model, statement.file);
  if (own == model.writers.begin()) return;
  const Model::Writer& previous = *std::prev(own);
  statement.waits.push_back({own == model.writers.end() ? previous.last_change : previous.last_use, &use, false});
}

// A file that drops a schema clears the ground for the others that make their models in it.
void add_waits_for_schemas(FileStatement& statement, const std::multimap<std::string, const FileStatement*>& droppers) {
  for (const auto& [effect, name] : statement.outline.changes) {
    if (effect != NameChange::Effect::Make) continue;
    const auto [first, last] = droppers.equal_range(name.parts.size() == 1 ? "public" : lower(name.parts.end()[-2]));
    for (auto each = first; each != last; ++each) {
      if (each->second->file != statement.file) statement.waits.push_back({each->second, nullptr, false});
    }
  }
}

}  // namespace

void link_models(LinkedFiles& linked, const Catalog& catalog, const Limits& limits) {
  const auto for_each_statement = [&](FunctionRef<void(FileStatement&)> visit) {
    for (std::vector<FileStatement>& file : linked.files) {
      Arena arena;
      const Workspace workspace(arena);
      for (FileStatement& statement : file) visit(statement);
    }
  };
  ModelLinker linker(linked, catalog);
  std::multimap<std::string, const FileStatement*> schema_droppers;
  for_each_statement([&](const FileStatement& statement) {
    for (const ObjectName& schema : statement.outline.dropped_schemas)
      schema_droppers.emplace(lower(schema.parts.back()), &statement);
    if (statement.index == 0) linker.find_private_names(statement.file);
    for (const auto& [effect, name] : statement.outline.changes) {
      if (effect == NameChange::Effect::Make) linker.add_maker(statement, name);
    }
  });
  for_each_statement([&](FileStatement& statement) { linker.add_changes(statement); });
  if (linked.models.empty()) return;
  for (Model& model : linked.models) {
    std::ranges::stable_partition(model.writers, [&](const Model::Writer& writer) {
      return model.maker != nullptr && writer.first_change->file == model.maker->file;
    });
  }
  for_each_statement([&](FileStatement& statement) {
    linker.add_reads(statement, limits);
    for (const ModelUse& use : statement.uses) {
      const auto own = writer_in(*use.model, statement.file);
      if (own != use.model->writers.end()) own->last_use = &statement;
    }
  });
  for_each_statement([&](FileStatement& statement) {
    for (const ModelUse& use : statement.uses) add_waits(statement, use);
    add_waits_for_schemas(statement, schema_droppers);
    if (!statement.undone_from) return;
    // No other file may run between a BEGIN and its ROLLBACK, which would undo that file's work too.
    std::vector<FileStatement>& file = linked.files[statement.file];
    const size_t start = *statement.undone_from;
    for (const Wait& wait : std::exchange(statement.waits, {}))
      file[start].waits.push_back({wait.statement, wait.cause, false});
  });
}

}  // namespace tufa::core
