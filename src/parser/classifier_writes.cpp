#include "parser/classifier.h"

// The words around the query of INSERT and CREATE TABLE AS. None of them is a keyword anywhere else.
namespace tufa::core {

List<Token> Classifier::run_on_statement() {
  if (next_->kind == Tok::WITH) {
    while (next_->kind != Tok::FINISH && !(open_.empty() && previous() == Tok::CLOSE && starts_insert())) step();
  }
  if (starts_insert()) {
    if (!out_.empty()) out_[0].kind = Tok::WITH_BEFORE_INSERT;
    insert_head();
    written_query(false);
  } else if (const size_t words = words_before_created_table(); words > 0) {
    create_head(words);
    written_query(true);
  }
  return run();
}

// After a parenthesis, the word can also be an alias.
bool Classifier::starts_insert() const {
  return next_->kind == Tok::NAME && is("INSERT") && (out_.empty() || is_any(ahead(1).kind, {Tok::INTO, Tok::OR}));
}

// Zero for any other statement than CREATE ... TABLE.
size_t Classifier::words_before_created_table() const {
  constexpr size_t most_words = 5;  // CREATE OR REPLACE GLOBAL TEMPORARY
  if (next_->kind != Tok::NAME || !is("CREATE")) return 0;
  size_t words = 1;
  while (words < most_words && is_any(ahead(words).kind, {Tok::NAME, Tok::OR})) ++words;
  return ahead(words).kind == Tok::TABLE ? words : 0;
}

void Classifier::insert_head() {
  const size_t modifier = ahead(1).kind == Tok::OR ? 2 : 1;
  if (is("REPLACE", modifier) || is("IGNORE", modifier) || is("OVERWRITE", modifier) || modifier == 2) {
    refuse(next_->span.through(ahead(modifier).span),
           format("INSERT {}{}", modifier == 2 ? "OR " : "", upper(excerpt(statement_.text_of(ahead(modifier).span)))));
  }
  if (ahead(1).kind != Tok::INTO) fail(Code::Syntax, ahead(1).span, "INSERT lacks its INTO");
  emit(Tok::INSERT_INTO, 2);
  if (next_->kind == Tok::TABLE) ++next_;  // As Spark and Hive allow.
  target_table();
  // Only ON CONFLICT and RETURNING could read an alias.
  if (next_->kind == Tok::AS && ahead(1).kind == Tok::NAME) next_ += 2;
  if (is("BY") && is("POSITION", 1)) next_ += 2;
  target_columns();
  if (is("BY") && is("NAME", 1)) emit(Tok::BY_NAME, 2);
  if (is("DEFAULT") && ahead(1).kind == Tok::VALUES) refuse(next_->span.through(ahead(1).span), "DEFAULT VALUES");
  if (is("OVERRIDING") || is("PARTITION") || is("SET"))
    refuse(next_->span, format("{} in INSERT", upper(statement_.text_of(next_->span))));
  refuse_insert_tail();
  insert(Tok::WRITTEN_QUERY);
}

void Classifier::create_head(size_t words_before_table) {
  const Token* const table = next_ + words_before_table;
  const Span start = next_->span.through(table->span);
  emit(Tok::CREATE);
  if (next_->kind == Tok::OR && is("REPLACE", 1)) emit(Tok::OR_REPLACE, 2);
  const size_t scope = is("GLOBAL") || is("LOCAL") ? 1 : 0;
  if (is("TEMP", scope) || is("TEMPORARY", scope)) emit(Tok::TEMPORARY, scope + 1);
  if (next_ != table) refuse(next_->span, format("CREATE {} TABLE", upper(excerpt(statement_.text_of(next_->span)))));
  emit(Tok::TABLE);
  if (is("IF") && ahead(1).kind == Tok::NOT && ahead(2).kind == Tok::EXISTS) emit(Tok::IF_NOT_EXISTS, 3);
  target_table();
  if (next_->kind == Tok::OPEN && !lists_names(0))
    refuse(start, "CREATE TABLE with definitions of columns", "declare it in the catalog, or write CREATE TABLE AS");
  target_columns();
  if (next_->kind == Tok::AS) return emit(Tok::WRITTEN_QUERY);
  if (next_->kind == Tok::FINISH || (starts_query(0) && ahead(1).kind != Tok::OPEN))
    fail(Code::Syntax, next_->span, "this CREATE TABLE lacks its AS", "write CREATE TABLE name AS query");
  refuse(next_->span, format("{} in CREATE TABLE", upper(excerpt(statement_.text_of(next_->span)))),
         "write CREATE TABLE name AS query");
}

void Classifier::target_table() {
  if (next_->kind != Tok::NAME) {
    fail(Code::Syntax, next_->span, "the name of a table must come here",
         is_reserved(next_->kind) ? format("as a name, {0} needs quotes: \"{0}\"", statement_.text_of(next_->span))
                                  : "");
  }
  emit(Tok::NAME);
  while (next_->kind == Tok::DOT && (ahead(1).kind == Tok::NAME || ahead(1).keyword)) {
    emit(Tok::DOT);
    emit(Tok::NAME);
  }
}

// A parenthesis may also open the query.
void Classifier::target_columns() {
  if (next_->kind != Tok::OPEN || ahead(1).kind == Tok::OPEN || starts_query(1)) return;
  while (next_->kind != Tok::FINISH && previous() != Tok::CLOSE) emit(next_->kind);
}

void Classifier::written_query(bool is_of_create) {
  while (next_->kind != Tok::FINISH) {
    const size_t data = is_of_create && next_->kind == Tok::WITH ? (is("NO", 1) ? 2 : 1) : 0;
    if (data > 0 && is("DATA", data) && ahead(data + 1).kind == Tok::FINISH) {
      emit(data == 2 ? Tok::WITH_NO_DATA : Tok::WITH_DATA, data + 1);
    } else {
      step();
    }
  }
}

// The parser could take these for an alias or a join's condition, and so lose them.
void Classifier::refuse_insert_tail() const {
  int depth = 0;
  for (size_t i = 1; ahead(i).kind != Tok::FINISH; ++i) {
    const Tok before = ahead(i - 1).kind;
    depth += before == Tok::OPEN ? 1 : before == Tok::CLOSE ? -1 : 0;
    if (depth != 0) continue;
    const Span two_words = ahead(i).span.through(ahead(i + 1).span);
    if (ahead(i).kind == Tok::ON) {
      if (is("CONFLICT", i + 1) && (is_any(ahead(i + 2).kind, {Tok::OPEN, Tok::ON}) || is("DO", i + 2)))
        refuse(two_words, "ON CONFLICT");
      if (is("DUPLICATE", i + 1) && is("KEY", i + 2)) refuse(two_words, "ON DUPLICATE KEY");
    }
    const bool follows_query = (ends_operand(before) && !is("BY", i - 1)) || is_any(before, {Tok::ASC, Tok::DESC}) ||
                               (before == Tok::ALL && i > 1 && is("BY", i - 2));
    if (follows_query && is("RETURNING", i) && !is_any(ahead(i + 1).kind, {Tok::FROM, Tok::COMMA}))
      refuse(ahead(i).span, "RETURNING");
  }
}

}  // namespace tufa::core
