#include "ashtrace/io/detail/gpx_file.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <pugixml.hpp>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {
namespace {

constexpr std::size_t kMostMegabytes = 256;

/// With no namespace prefix.
std::string_view local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::string_view text_of_child(pugi::xml_node node, std::string_view name) {
  for (const pugi::xml_node child : node) {
    if (local_name(child) == name) {
      return trim(child.text().get());
    }
  }
  return {};
}

/// Calls `visit(point, name of its track or route)`. Extensions aren't entered, so that their
/// elements can't pass for points.
template <typename Visit>
void for_each_point(pugi::xml_node gpx, const Visit& visit) {
  const auto visit_children = [&](pugi::xml_node parent, std::string_view kind,
                                  std::string_view track) {
    for (const pugi::xml_node child : parent) {
      if (local_name(child) == kind) {
        visit(child, track);
      }
    }
  };
  visit_children(gpx, "wpt", "");
  for (const pugi::xml_node part : gpx) {
    if (local_name(part) == "rte") {
      visit_children(part, "rtept", text_of_child(part, "name"));
    } else if (local_name(part) == "trk") {
      const std::string_view track = text_of_child(part, "name");
      // Some programs leave the segment out.
      visit_children(part, "trkpt", track);
      for (const pugi::xml_node segment : part) {
        if (local_name(segment) == "trkseg") {
          visit_children(segment, "trkpt", track);
        }
      }
    }
  }
}

class GpxFile : public TableFile {
 public:
  explicit GpxFile(StartedText text) : text_(std::move(text)) {
    header = {text_.path, {kGpxColumns.begin(), kGpxColumns.end()}};
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    if (is_taken_.exchange(true)) {
      return false;
    }
    std::string bytes = read_all();
    pugi::xml_document document;
    parse(bytes, document);

    std::vector<std::string_view> cells(columns.size() * kBlockRows);
    std::size_t before = 0;
    std::size_t rows = 0;
    block.locate = [&](std::size_t row) { return formatted("point {}", before + row + 1); };
    const auto flush = [&] {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        block.columns[i] = {.texts = &cells[i * kBlockRows]};
      }
      block.rows = rows;
      visit();
      before += std::exchange(rows, 0);
    };
    for (const pugi::xml_node gpx : document) {
      for_each_point(gpx, [&](pugi::xml_node point, std::string_view track) {
        const std::array row{trim(point.attribute("lat").value()),
                             trim(point.attribute("lon").value()), text_of_child(point, "time"),
                             track};
        for (std::size_t i = 0; i < columns.size(); ++i) {
          cells[i * kBlockRows + rows] = row[columns[i]];
        }
        if (++rows == kBlockRows) {
          flush();
        }
      });
    }
    flush();
    progress.advance(text_.source->position());
    return true;
  }

 private:
  std::string read_all() {
    std::string bytes = std::move(text_.head);
    while (!text_.is_whole) {
      const std::size_t size = bytes.size();
      if (size > kMostMegabytes << 20) {
        throw InputError(formatted("{} is past the limit of {} MB for one GPX file; split it",
                                   header.path, kMostMegabytes));
      }
      bytes.resize(size + std::clamp<std::size_t>(size, 64 << 10, 1 << 20));
      bytes.resize(size + text_.source->read(bytes.data() + size, bytes.size() - size));
      text_.is_whole = bytes.size() == size;
    }
    return bytes;
  }

  /// pugixml passes over a DOCTYPE, so no entity is expanded and no other file is opened.
  void parse(std::string& bytes, pugi::xml_document& document) const {
    const pugi::xml_parse_result result = document.load_buffer_inplace(
        bytes.data(), bytes.size(),
        pugi::parse_cdata | pugi::parse_escapes | pugi::parse_embed_pcdata, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) {
      throw std::bad_alloc();
    }
    if (!result) {
      throw InputError(formatted("{}, byte {}: the GPX is cut short or damaged ({})", header.path,
                                 with_commas(result.offset), lower_case(result.description())));
    }
    if (local_name(document.document_element()) != "gpx") {
      throw InputError(formatted("{} is XML, but not GPX; save it as GPX or CSV", header.path));
    }
  }

  StartedText text_;
  std::atomic<bool> is_taken_ = false;
};

}  // namespace

std::unique_ptr<TableFile> open_gpx(StartedText text) {
  return std::make_unique<GpxFile>(std::move(text));
}

}  // namespace ashtrace::detail
