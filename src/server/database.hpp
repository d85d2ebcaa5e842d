#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace ashtrace::server {

/// A file's content, which is stored as it is.
struct Bytes {
  std::string_view content;
};

using Parameters =
    std::initializer_list<std::variant<std::int64_t, double, std::string_view, Bytes>>;

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
  std::int64_t integer(int column) const;
  double number(int column) const;
  std::string text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

/// A SQLite file whose commits survive a crash or a power cut. Failures throw std::runtime_error.
/// For one thread at a time.
class Database {
 public:
  /// The file must exist; an empty one is an empty database.
  explicit Database(const std::string& path);

  /// Several statements with no parameters.
  void run_script(const char* script);

  void run(const char* statement, Parameters parameters = {},
           const std::function<void(const Row&)>& each_row = {});

  /// All of `work` is stored, or none if it throws.
  void transact(const std::function<void()>& work);

 private:
  void check(int result) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace ashtrace::server
