#include "ashtrace/io/geojson.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/text_file.hpp"

namespace ashtrace {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

Ring to_ring(const Json& corners) {
  Ring ring;
  for (const Json& corner : corners) {
    ring.push_back({corner.at(1).get<double>(), corner.at(0).get<double>()});
    if (std::abs(ring.back().north) > 1e9 || std::abs(ring.back().east) > 1e9) {
      throw InputError("a coordinate is too large to be degrees or metres");
    }
  }
  if (ring.size() < 3) {
    throw InputError("a polygon has fewer than three corners");
  }
  return ring;
}

void add_polygon(const Json& coordinates, const std::string& name, Shapes& shapes) {
  std::vector<Ring> rings;
  std::ranges::transform(coordinates, std::back_inserter(rings), to_ring);
  if (!rings.empty()) {
    shapes.polygons.push_back({name, Polygon(std::move(rings))});
  }
}

/// Points and lines, such as labels beside the zones, enclose nothing and are passed over.
void add_geometry(const Json& geometry, const std::string& name, Shapes& shapes) {
  const std::string type = geometry.is_null() ? "" : geometry.at("type").get<std::string>();
  if (type == "Polygon") {
    add_polygon(geometry.at("coordinates"), name, shapes);
  } else if (type == "MultiPolygon") {
    for (const Json& part : geometry.at("coordinates")) {
      add_polygon(part, name, shapes);
    }
  } else if (type == "GeometryCollection") {
    for (const Json& part : geometry.at("geometries")) {
      add_geometry(part, name, shapes);
    }
  }
}

/// Each feature's value at `pointer`; nothing unless all have one.
Names values_at(const Json& features, const Json::json_pointer& pointer) {
  Names names;
  for (const Json& feature : features) {
    const Json value = feature.contains(pointer) ? feature[pointer] : Json();
    if (!value.is_number() && (!value.is_string() || value.get<std::string>().empty())) {
      return {};
    }
    names.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return names;
}

Json::json_pointer property(const std::string& key) {
  return Json::json_pointer("/properties") / key;
}

/// The properties that may name zones, best first, and the features' own `id`.
std::vector<Json::json_pointer> naming_candidates(const Json& first_feature) {
  const Json properties = first_feature.value("properties", Json());
  std::vector<Json::json_pointer> candidates;
  const auto add_each = [&](const auto& fits) {
    for (const auto& item : properties.items()) {
      if (fits(lower_case(item.key()))) {
        candidates.push_back(property(item.key()));
      }
    }
  };
  for (const std::string_view usual : {"place", "name", "zone", "id", "code"}) {
    add_each([&](const std::string& key) { return key == usual; });
  }
  candidates.emplace_back("/id");
  for (const std::string_view part : {"name", "zone", "code", "id"}) {
    add_each([&](const std::string& key) { return key.find(part) != std::string::npos; });
  }
  return candidates;
}

Names name_features(const Json& features, const std::string& chosen) {
  if (!chosen.empty()) {
    Names names = values_at(features, property(chosen));
    if (names.empty()) {
      throw InputError(formatted("not every feature has the property '{}'", chosen));
    }
    return names;
  }
  for (const Json::json_pointer& candidate : naming_candidates(features.at(0))) {
    Names names = values_at(features, candidate);
    if (std::set(names.begin(), names.end()).size() == features.size()) {
      return names;
    }
  }
  Names numbers;
  while (numbers.size() < features.size()) {
    numbers.push_back(std::to_string(numbers.size() + 1));
  }
  return numbers;
}

Frame frame_of(const std::vector<NamedPolygon>& polygons) {
  const bool is_on_globe = std::ranges::all_of(polygons, [](const NamedPolygon& each) {
    const auto [low, high] = each.polygon.box();
    return std::max(-low.north, high.north) <= 90 && std::max(-low.east, high.east) <= 180.001;
  });
  return is_on_globe ? Frame::kDegrees : Frame::kMetres;
}

Shapes to_shapes(Json root, const std::string& chosen) {
  const std::string type = root.at("type");
  if (type != "FeatureCollection") {
    root = {{"features", Json::array({type == "Feature" ? root : Json{{"geometry", root}}})}};
  }
  Json features = Json::array();
  for (Json& feature : root.at("features")) {
    const Json& geometry = feature.at("geometry");
    if (!geometry.is_null() && !geometry.at("type").get<std::string>().ends_with("Point") &&
        !geometry.at("type").get<std::string>().ends_with("String")) {
      features.push_back(std::move(feature));
    }
  }
  Shapes shapes;
  const Names names = features.empty() ? Names() : name_features(features, chosen);
  for (std::size_t i = 0; i < names.size(); ++i) {
    add_geometry(features[i]["geometry"], names[i], shapes);
  }
  if (shapes.polygons.empty()) {
    throw InputError("it has no Polygon or MultiPolygon");
  }
  shapes.frame = frame_of(shapes.polygons);
  return shapes;
}

/// Stops a file of nested brackets before it overflows the stack. The parser's own callback would
/// take time quadratic in the number of features.
void check_is_shallow(std::string_view text) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char mark = text[at];
    at += mark == '\\' ? 1 : 0;
    is_quoted = is_quoted != (mark == '"');
    depth -= !is_quoted && (mark == ']' || mark == '}') ? 1 : 0;
    if (!is_quoted && (mark == '[' || mark == '{') && ++depth > 64) {
      throw InputError("it is nested too deeply");
    }
  }
}

}  // namespace

std::string geojson_path(std::string_view argument) {
  for (const std::string_view path : {argument, argument.substr(0, argument.rfind(':'))}) {
    if (const std::string name = lower_case(path);
        name.ends_with(".geojson") || name.ends_with(".json")) {
      return std::string(path);
    }
  }
  return {};
}

bool is_geojson(std::string_view argument) { return !geojson_path(argument).empty(); }

Shapes read_geojson(std::string_view argument) {
  const std::string path = geojson_path(argument);
  const std::string text = read_text_file(path, std::size_t{1} << 30);
  try {
    check_is_shallow(text);
    return to_shapes(Json::parse(text),
                     std::string(argument.substr(std::min(path.size() + 1, argument.size()))));
  } catch (const Json::parse_error& error) {
    throw InputError(formatted("{} is not valid JSON in UTF-8, at byte {}", path, error.byte));
  } catch (const Json::exception&) {
    throw InputError(formatted("{} is JSON but not GeoJSON; export it again as GeoJSON", path));
  } catch (const InputError& error) {
    throw InputError(formatted("{}: {}", path, error.what()));
  }
}

Grid read_grid(std::string_view argument) {
  if (!is_geojson(argument)) {
    return Grid::parse(argument);
  }
  Shapes shapes = read_geojson(argument);
  return Grid::of_zones(std::make_shared<const Zones>(std::string(argument), shapes.frame,
                                                      std::move(shapes.polygons)));
}

}  // namespace ashtrace
