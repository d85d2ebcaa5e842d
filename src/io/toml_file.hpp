#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ashtrace {

/// A table of a TOML file, read by typed keys. An absent key gives nothing, or an empty list. A
/// value of the wrong type throws an InputError that names the file, the line and the key.
class TomlTable {
 public:
  /// The file's top level. Throws InputError with the line. The parser's own words may quote the
  /// text, so they are left out if the file `is_secret`.
  static TomlTable read(const std::string& path, bool is_secret = false);

  /// Refuses any other key by name, and lists these, so that a misspelling is never passed over.
  void allow_only(const std::vector<std::string_view>& known) const;

  /// In the file's order.
  std::vector<std::string> keys() const;
  bool has(std::string_view key) const;
  bool is_text(std::string_view key) const;

  /// A date or a time without quotes is text too, in ISO 8601.
  std::optional<std::string> text(std::string_view key) const;
  /// Never infinite or NaN.
  std::optional<double> number(std::string_view key) const;
  std::optional<std::int64_t> whole(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  std::optional<TomlTable> table(std::string_view key) const;

  /// In these three, a lone value stands for a list of one. Whole numbers count as texts, since
  /// names are often numbers.
  std::vector<std::string> texts(std::string_view key) const;
  std::vector<double> numbers(std::string_view key) const;
  std::vector<TomlTable> tables(std::string_view key) const;

  /// Throws the InputError "FILE, line N: `KEY` PROBLEM". The line of an absent key is the table's.
  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;

 private:
  struct Node;

  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace ashtrace
