// The library's code is compiled here, once.
#define TOML_IMPLEMENTATION
#include "ashtrace/io/toml_file.hpp"

#include <toml++/toml.h>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {

struct TomlTable::Node {
  std::string path;
  std::shared_ptr<const toml::table> file;
  const toml::table* table;
};

namespace {

toml::table read_toml(const std::string& path, bool is_secret) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    throw InputError(formatted("can't read {}: there is no such file", path));
  }
  try {
    return toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    if (error.source().begin.line == 0) {
      throw InputError(formatted("can't read {}; check its permissions", path));
    }
    throw InputError(formatted("{}, line {}: {}", path, error.source().begin.line,
                               is_secret ? "this is not a key file" : error.description()));
  }
}

std::vector<const toml::node*> items_of(const toml::node* node) {
  if (node == nullptr) {
    return {};
  }
  if (!node->is_array()) {
    return {node};
  }
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node->as_array()) {
    items.push_back(&item);
  }
  return items;
}

std::optional<std::string> text_of(const toml::node& node) {
  std::ostringstream text;
  if (node.is_string()) {
    return node.as_string()->get();
  }
  if (node.is_date()) {
    text << node.as_date()->get();
  } else if (node.is_time()) {
    text << node.as_time()->get();
  } else if (node.is_date_time()) {
    text << node.as_date_time()->get();
  } else {
    return std::nullopt;
  }
  return text.str();
}

double number_of(const TomlTable& table, std::string_view key, const toml::node& node) {
  if (node.is_integer()) {
    return static_cast<double>(node.as_integer()->get());
  }
  if (!node.is_floating_point() || !std::isfinite(node.as_floating_point()->get())) {
    table.refuse(key, "takes plain numbers");
  }
  return node.as_floating_point()->get();
}

}  // namespace

TomlTable TomlTable::read(const std::string& path, bool is_secret) {
  const auto file = std::make_shared<const toml::table>(read_toml(path, is_secret));
  return TomlTable(std::make_shared<const Node>(path, file, file.get()));
}

void TomlTable::allow_only(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) == known.end()) {
      refuse(key, formatted("is not known here; the choices are {}",
                            join_words({known.begin(), known.end()}, "and")));
    }
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<const toml::key*> sorted;
  for (const auto& [key, value] : *node_->table) {
    sorted.push_back(&key);
  }
  std::ranges::sort(sorted, [](const toml::key* a, const toml::key* b) {
    return a->source().begin < b->source().begin;
  });
  std::vector<std::string> names;
  names.reserve(sorted.size());
  for (const toml::key* key : sorted) {
    names.emplace_back(key->str());
  }
  return names;
}

bool TomlTable::has(std::string_view key) const { return node_->table->contains(key); }

bool TomlTable::is_text(std::string_view key) const {
  return has(key) && node_->table->get(key)->is_string();
}

std::optional<std::string> TomlTable::text(std::string_view key) const {
  if (!has(key)) {
    return std::nullopt;
  }
  std::optional<std::string> value = text_of(*node_->table->get(key));
  if (!value) {
    refuse(key, "must be text in quotes");
  }
  return value;
}

std::optional<double> TomlTable::number(std::string_view key) const {
  if (!has(key)) {
    return std::nullopt;
  }
  return number_of(*this, key, *node_->table->get(key));
}

std::optional<std::int64_t> TomlTable::whole(std::string_view key) const {
  if (!has(key)) {
    return std::nullopt;
  }
  const toml::node& node = *node_->table->get(key);
  const std::optional<std::int64_t> value = node.value<std::int64_t>();
  if (!node.is_number() || !value) {
    refuse(key, "must be a whole number");
  }
  return value;
}

std::optional<bool> TomlTable::flag(std::string_view key) const {
  if (!has(key)) {
    return std::nullopt;
  }
  const std::optional<bool> value = node_->table->get(key)->value_exact<bool>();
  if (!value) {
    refuse(key, "must be true or false, without quotes");
  }
  return value;
}

std::optional<TomlTable> TomlTable::table(std::string_view key) const {
  if (has(key) && !node_->table->get(key)->is_table()) {
    refuse(key, formatted("must be a table, headed [{}]", key));
  }
  return has(key) ? std::optional(tables(key).front()) : std::nullopt;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  std::vector<std::string> values;
  for (const toml::node* item : items_of(node_->table->get(key))) {
    const std::optional<std::string> value =
        item->is_integer() ? std::to_string(item->as_integer()->get()) : text_of(*item);
    if (!value) {
      refuse(key, "takes text in quotes");
    }
    values.push_back(*value);
  }
  return values;
}

std::vector<double> TomlTable::numbers(std::string_view key) const {
  std::vector<double> values;
  for (const toml::node* item : items_of(node_->table->get(key))) {
    values.push_back(number_of(*this, key, *item));
  }
  return values;
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  std::vector<TomlTable> values;
  for (const toml::node* item : items_of(node_->table->get(key))) {
    if (!item->is_table()) {
      refuse(key, formatted("takes tables, each headed [[{}]]", key));
    }
    values.push_back(
        TomlTable(std::make_shared<const Node>(node_->path, node_->file, item->as_table())));
  }
  return values;
}

void TomlTable::refuse(std::string_view key, std::string_view problem) const {
  const toml::node* node = has(key) ? node_->table->get(key) : node_->table;
  throw InputError(formatted("{}, line {}: `{}` {}", node_->path,
                             std::max(node->source().begin.line, 1U), key, problem));
}

}  // namespace ashtrace
