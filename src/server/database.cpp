#include "ashtrace/server/database.hpp"

#include <sqlite3.h>

#include <stdexcept>

#include "ashtrace/base/text.hpp"

namespace ashtrace::server {
namespace {

/// A null pointer would be stored as NULL.
const char* start_of(std::string_view text) { return text.empty() ? "" : text.data(); }

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, start_of(text), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Bytes bytes) const {
    return sqlite3_bind_blob64(statement, index, start_of(bytes.content), bytes.content.size(),
                               SQLITE_STATIC);
  }
};

}  // namespace

std::int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Row::number(int column) const { return sqlite3_column_double(statement_, column); }

std::string Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return bytes ? std::string(bytes, sqlite3_column_bytes(statement_, column)) : std::string();
}

Database::Database(const std::string& path) : path_(path), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  connection_.reset(connection);
  check(result);
  sqlite3_busy_timeout(connection, 5000);
  run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
}

void Database::run_script(const char* script) {
  check(sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr));
}

void Database::run(const char* statement, Parameters parameters,
                   const std::function<void(const Row&)>& each_row) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), statement, -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  int index = 0;
  for (const auto& parameter : parameters) {
    check(std::visit(Binder{prepared, ++index}, parameter));
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
    each_row(Row(prepared));
  }
  check(result);
}

void Database::transact(const std::function<void()>& work) {
  run_script("BEGIN IMMEDIATE");
  try {
    work();
    run_script("COMMIT");
  } catch (...) {
    // This fails, harmlessly, where SQLite has rolled back by itself.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_DONE) {
    throw std::runtime_error(formatted("{}: {}", path_, sqlite3_errmsg(connection_.get())));
  }
}

}  // namespace ashtrace::server
