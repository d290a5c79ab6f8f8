#include "binder/bind.h"
#include "binder/conversion.h"
#include "extensions/calls.h"
#include "plan/build.h"

// A builder's leaves, and its write.
namespace tufa::core {
namespace {

Vec<ast::Identifier> path_syntax(const std::vector<std::string>& schema, const std::string& name, const Query& query) {
  Vec<ast::Identifier> path;
  for (const std::string& part : schema) path.push_back({checked_name(part, query)});
  path.push_back({checked_name(name, query)});
  return path;
}

Operator bind_leaf(const ast::Source& syntax, Building& building, const Handles& handles) {
  const Source source = bind_source(syntax, {}, building.block(Clause::From, {}));
  Vec<OutputColumn> columns;
  for (const ColumnPlace& place : all_columns(source.relations)) columns.push_back({place.name(), place.id()});
  return handles.wrap(Bound{source.plan, columns.list(), source.order});
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Operator Builder::scan(const std::string& table) { return scan({}, table); }

Operator Builder::scan(const std::vector<std::string>& schema, const std::string& table) {
  return bench_->run([&] {
    core::Building building(*bench_->query, core::Building::Meaning::OfTheDialect);
    return core::bind_leaf({.path = core::path_syntax(schema, table, *bench_->query).list()}, building, {bench_});
  });
}

Operator Builder::table_function(const std::string& name, const std::vector<Expression>& args) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    core::Building building(handles.query());
    return core::bind_leaf({.kind = core::ast::Source::Kind::Function,
                            .path = core::path_syntax({}, name, handles.query()).list(),
                            .args = handles.syntax_of(args)},
                           building, handles);
  });
}

Operator Builder::values(const std::vector<std::string>& names, const std::vector<std::vector<Expression>>& rows) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    require_of_caller(!rows.empty(), "values needs a row to give its columns their types: filter that by FALSE");
    Vec<const ast::Expr*> all;
    for (const std::vector<Expression>& row : rows) {
      require_of_caller(row.size() == names.size(),
                        format("a row has {} values, for {} names", row.size(), names.size()));
      all.push_back(
          make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Operator, .op = Op::Row, .args = handles.syntax_of(row)}));
    }
    if (names.empty()) {
      auto* bare = make_node<Values>();
      bare->rows = Vec<Exprs>(rows.size(), {}).list();
      return handles.wrap(Bound{bare});
    }
    Building building(handles.query());
    Bound bound = bind_query({.kind = ast::Query::Kind::Values, .rows = all.list()}, building.scope());
    Vec<OutputColumn> columns;
    for (const OutputColumn& column : bound.columns) {
      columns.push_back({checked_name(names[columns.size()], handles.query()), column.id});
      handles.query().rename_column(column.id, columns.back().name.text);
    }
    return handles.wrap(Bound{bound.plan, columns.list()});
  });
}

Operator Builder::query(const std::string& sql) {
  const auto build = [&] {
    core::Query& query = *bench_->query;
    const core::Parsed parsed = core::parse_fixed_query(sql, query);
    core::require_of_caller(parsed.parameters == 0, "the text of a relation cannot have parameters");
    const core::Building building(query, core::Building::Meaning::OfTheDialect);
    const core::Options options = query.options;
    const core::Bound bound = core::bind_statement(parsed, *query.catalog, query);
    if (query.options != options)
      core::refuse(parsed.query->span, "a hint that changes a setting, in the text of a relation",
                   "give the builder that option");
    return core::Handles{bench_}.wrap(bound);
  };
  return bench_->run(build, sql);
}

Operator Builder::copy(const Operator& input) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    return handles.wrap(copy_of(handles.bound_of(input), handles.query()));
  });
}

Operator Builder::write(const Operator& input, const std::vector<std::string>& schema, const std::string& table,
                        view::WriteMode mode) {
  return bench_->run([&] {
    using namespace core;
    using enum WriteMode;
    const Handles handles{bench_};
    require_of_caller(bench_->front_end != nullptr, "a rule cannot add a write");
    const ast::Write syntax{.mode = enumerator_shown_as(mode, {Insert, Create, CreateOrReplace, CreateIfNotExists}),
                            .by_name = mode == view::WriteMode::Insert,
                            .table = path_syntax(schema, table, handles.query()),
                            .query = as_syntax(handles.bound_of(input), false)};
    require_of_caller(!handles.bound_of(input).columns.empty(), "a write needs a column");
    Building building(handles.query(), Building::Meaning::OfTheDialect);
    const Bound bound = bind_write(syntax, building.binding);
    return handles.wrap(bound, std::exchange(handles.query().write, nullptr));
  });
}

}  // namespace tufa
