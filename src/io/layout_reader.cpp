#include <filesystem>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/toml_file.hpp"
#include "ashtrace/io/wifi_files.hpp"

namespace ashtrace {
namespace {

Route read_route(const TomlTable& table, Layout& layout) {
  table.allow_only({"name", "sensors", "seconds", "share", "spread", "no_device"});
  const std::vector<std::string> names = table.texts("name");
  if (names.size() > 1) {
    table.refuse("name", "must be text in quotes");
  }
  Route route{.name = names.empty() ? formatted("route {}", layout.routes.size() + 1) : names[0],
              .seconds = table.numbers("seconds"),
              .share = table.number("share").value_or(1),
              .spread = table.numbers("spread"),
              .no_device = table.number("no_device")};
  for (const std::string& sensor : table.texts("sensors")) {
    route.sensors.push_back(layout.sensor_named(sensor));
  }
  return route;
}

}  // namespace

Layout read_layout(const std::string& path) {
  if (std::error_code ignored;
      path == "euston" && !std::filesystem::is_regular_file(path, ignored)) {
    return euston_layout();
  }
  Layout layout;
  std::size_t with_share = 0;
  for (const TomlTable& table : TomlTable::read(path).tables("route")) {
    layout.routes.push_back(read_route(table, layout));
    with_share += table.has("share") ? 1 : 0;
  }
  try {
    if (with_share > 0 && with_share < layout.routes.size()) {
      throw InputError("give a `share` for every route, or for none");
    }
    layout.check();
    return layout;
  } catch (const InputError& error) {
    throw InputError(formatted("{}: {}", path, error.what()));
  }
}

}  // namespace ashtrace
