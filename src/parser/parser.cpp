#include "parser/parser.h"

#include <SqlParser.h>

#include "parser/classifier.h"
#include "parser/syntax_error.h"

namespace tufa::core {
namespace {

size_t antlr_type(Tok kind) { return kind == Tok::FINISH ? antlr4::Token::EOF : static_cast<size_t>(kind); }

// The parser asks a token for its type and nothing else; the builder has the rest.
class TypeOnlyToken final : public antlr4::Token {
 public:
  size_t type = 0;

  size_t getType() const override { return type; }
  std::string getText() const override { return {}; }
  size_t getLine() const override { return 0; }
  size_t getCharPositionInLine() const override { return 0; }
  size_t getChannel() const override { return DEFAULT_CHANNEL; }
  size_t getTokenIndex() const override { return 0; }
  size_t getStartIndex() const override { return 0; }
  size_t getStopIndex() const override { return 0; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  antlr4::CharStream* getInputStream() const override { return nullptr; }
  std::string toString() const override { return {}; }
};

// An LL(1) parser looks at one token and never goes back.
class ForwardStream final : public antlr4::TokenStream {
 public:
  void read(SyntaxBuilder& builder) {
    builder_ = &builder;
    look();
  }
  void consume() override {
    builder_->advance();
    look();
  }
  size_t LA(ssize_t /*distance*/) override { return next_.type; }
  antlr4::Token* LT(ssize_t /*distance*/) override { return &next_; }
  antlr4::Token* get(size_t /*index*/) const override { return nullptr; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getText(const antlr4::misc::Interval& /*interval*/) override { return {}; }
  std::string getText() override { return {}; }
  std::string getText(antlr4::RuleContext* /*context*/) override { return {}; }
  std::string getText(antlr4::Token* /*start*/, antlr4::Token* /*stop*/) override { return {}; }
  ssize_t mark() override { return 0; }
  void release(ssize_t /*marker*/) override {}
  size_t index() override { return 0; }
  void seek(size_t /*index*/) override {}
  size_t size() override { return 0; }
  std::string getSourceName() const override { return {}; }

 private:
  void look() {
    Workspace::check_stack();
    next_.type = antlr_type(builder_->tokens()[builder_->position()].kind);
  }

  SyntaxBuilder* builder_ = nullptr;
  TypeOnlyToken next_;
};

class StopAtFirstError final : public antlr4::ANTLRErrorStrategy {
 public:
  void reset(antlr4::Parser* /*parser*/) override {}
  void sync(antlr4::Parser* /*parser*/) override {}
  void reportMatch(antlr4::Parser* /*parser*/) override {}
  bool inErrorRecoveryMode(antlr4::Parser* /*parser*/) override { return false; }
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { stop(*parser); }
  void recover(antlr4::Parser* parser, std::exception_ptr /*error*/) override { stop(*parser); }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override { stop(*parser); }

 private:
  [[noreturn]] static void stop(antlr4::Parser& parser) {
    Vec<Tok> expected;
    for (const ssize_t type : parser.getExpectedTokens().toList()) {
      expected.push_back(type < 0 ? Tok::FINISH : static_cast<Tok>(type));
    }
    const SyntaxBuilder& builder = *static_cast<grammar::SqlParser&>(parser).b;
    fail_at_token(builder.statement(), builder.tokens(), builder.position(), expected.list());
  }
};

// Making a parser costs more than a short query, so each thread keeps one.
struct ReusedParser {
  ForwardStream stream;
  grammar::SqlParser parser{&stream};

  ReusedParser() {
    parser.setBuildParseTree(false);
    parser.setErrorHandler(std::make_shared<StopAtFirstError>());
  }
};

Parsed parse(const Scanned& statement, List<Token> tokens, Slot first_slot) {
  static_assert(grammar::SqlParser::NOTNULL == static_cast<size_t>(Tok::NOTNULL));
  thread_local ReusedParser reused;
  SyntaxBuilder builder(statement, tokens, first_slot);
  reused.stream.read(builder);
  reused.parser.b = &builder;
  const auto free_contexts = antlrcpp::finally([] { reused.parser.reset(); });
  const Tok first = tokens[0].kind;
  if (first != Tok::INSERT_INTO && first != Tok::WITH_BEFORE_INSERT && first != Tok::CREATE)
    return builder.finish(reused.parser.statement()->result);
  const ast::Write* write = reused.parser.write()->result;
  Parsed parsed = builder.finish(write->query);
  parsed.write = write;
  return parsed;
}

}  // namespace

Parsed parse_query(const Scanned& statement, size_t first, Slot first_slot, int64_t most_nesting) {
  return parse(statement, Classifier(statement, first, most_nesting).run(), first_slot);
}

Parsed parse_statement(const Scanned& statement, size_t first, int64_t most_nesting) {
  return parse(statement, Classifier(statement, first, most_nesting).run_on_statement(), 0);
}

}  // namespace tufa::core
