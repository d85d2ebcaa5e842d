#include "ashtrace/binding/arguments.hpp"

#include <charconv>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::binding {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value>
Json describe(const Value& value) {
  const char* type = std::is_same_v<Value, bool>       ? "flag"
                     : std::is_integral_v<Value>       ? "integer"
                     : std::is_floating_point_v<Value> ? "number"
                                                       : "text";
  return {{"type", type}, {"is_list", false}, {"default", value}};
}

template <typename Value>
Json describe(const std::optional<Value>& value) {
  Json json = describe(value.value_or(Value{}));
  if (!value) {
    json["default"] = nullptr;
  }
  return json;
}

template <typename Value>
Json describe(const std::vector<Value>& values) {
  Json json = describe(Value{});
  json["is_list"] = true;
  json["default"] = values;
  return json;
}

Json to_json(const cli::Command& command) {
  Json arguments = Json::array();
  for (const cli::Argument& argument : command.arguments) {
    Json json = std::visit([](const auto* value) { return describe(*value); }, argument.target);
    json["name"] = argument.name;
    json["placeholder"] = argument.placeholder;
    json["help"] = argument.help;
    json["is_required"] = argument.is_required;
    arguments.push_back(json);
  }
  return {{"name", command.name},
          {"description", command.description},
          {"example", command.example},
          {"arguments", arguments}};
}

template <typename Value>
Value parse(const std::string& name, std::string_view text) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return std::string(text);
  } else if constexpr (std::is_same_v<Value, bool>) {
    return parse<int>(name, text) != 0;
  } else {
    Value value{};
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
        error != std::errc() || end != text.end()) {
      throw UsageError(formatted("{} can't be {}", name, text));
    }
    return value;
  }
}

template <typename Value>
void set(const std::string& name, Value& target, std::span<const char* const> values) {
  if (values.size() != 1) {
    throw UsageError(formatted("{} takes one value, not {}", name, values.size()));
  }
  target = parse<Value>(name, values[0]);
}

template <typename Value>
void set(const std::string& name, std::optional<Value>& target,
         std::span<const char* const> values) {
  set(name, target.emplace(), values);
}

template <typename Value>
void set(const std::string& name, std::vector<Value>& target, std::span<const char* const> values) {
  target.clear();
  for (const char* value : values) {
    target.push_back(parse<Value>(name, value));
  }
}

}  // namespace

std::string declarations_json() {
  Json json;
  for (const cli::Family& family : cli::all_families()) {
    json["families"][family.name] = family.description;
  }
  for (const cli::Command& command : cli::all_commands()) {
    json["commands"].push_back(to_json(command));
  }
  return json.dump();
}

void set_argument(const cli::Argument& argument, std::span<const char* const> values) {
  std::visit([&](auto* target) { set(argument.name, *target, values); }, argument.target);
}

}  // namespace ashtrace::binding
