// A file is passed over only if it is known to hold no rows, as anybody in it would be missing from
// every figure.
#include "ashtrace/io/detail/folders.hpp"

#include <arrow/util/uri.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/delta_log.hpp"
#include "ashtrace/io/detail/gps_files.hpp"

namespace ashtrace::detail {
namespace {

namespace fs = std::filesystem;

/// `words` has a space before and after each.
bool is_among(std::string_view word, std::string_view words) {
  return words.find(formatted(" {} ", word)) != std::string_view::npos;
}

/// An underscore alone doesn't hide a name, as it starts one in 64 IDs in base64.
bool is_hidden(const fs::path& name) {
  constexpr std::array<std::string_view, 11> kOfTools{
      "_SUCCESS",  "_started_",        "_committed_", "_temporary",
      "_metadata", "_common_metadata", "_delta_log",  "_spark_metadata",
      "__MACOSX",  "__pycache__",      "_cabs."};
  const std::string& text = name.native();
  return text.starts_with('.') || text.starts_with("~$") || text.ends_with('~') ||
         std::ranges::any_of(kOfTools, [&](auto start) { return text.starts_with(start); });
}

/// Spark, Hive and Delta Lake keep their own things, such as the rows of past changes, under any
/// name with a leading underscore that isn't a partition's.
bool is_of_a_dataset(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return name.starts_with("part-") || name == "_SUCCESS" || name == kDeltaLog ||
         (name.find('=') < name.find_last_not_of('=') && entry.is_directory());
}

/// Prose, pictures, code, settings and checksums.
bool holds_no_rows(const fs::path& file) {
  const std::string name = lower_case(file.filename().native());
  const std::string extension = FileKind::of(name).extension;
  const std::string stem = bare_name(name);
  if (extension.empty() || extension == ".txt" || stem == "readme") {
    return stem.find("readme") != std::string::npos ||
           (extension.empty() && stem.starts_with("license-")) ||
           is_among(stem,
                    " license licence licenses dockerfile copying notice citation changelog "
                    "makefile requirements "
                    "manifest md5sums sha256sums ");
  }
  constexpr std::array<std::string_view, 4> kDescriptions{"manifest.json", "metadata.json",
                                                          "schema.json", "datapackage.json"};
  return is_among(
             extension,
             " .md .rst .pdf .doc .docx .odt .rtf .ppt .pptx .html .htm .bib .cff .png .jpg "
             ".jpeg .gif .svg .heic .webp .mp4 .mov .py .r .rmd .ipynb .sh .toml .yaml .yml "
             ".ini .cfg .key .crc .md5 .sha256 .bak .sha1 .sha512 .sig .qmd .rproj .tex .jl .css "
             ".bat .ps1 .conf .lock .dvc .lnk .url .webloc .identifier .tif .tiff .bmp .eps .qgz "
             ".qgs ") ||
         is_among(name, " thumbs.db report.json ledger.jsonl schema.sql load.sql ") ||
         std::ranges::any_of(kDescriptions, [&](auto end) { return name.ends_with(end); });
}

bool is_table(const fs::path& file) {
  const FileKind kind = FileKind::of(file);
  return kind.is_parquet() || is_among(kind.extension, " .csv .tsv .txt .gpx .plt ") ||
         file.filename().native().starts_with("part-");
}

/// The means of transport that GeoLife lists beside some people's logs.
bool is_geolife_labels(const fs::path& file) {
  return file.filename() == "labels.txt" && fs::is_directory(file.parent_path() / kGeoLifeLogs);
}

/// Empty for a pipe, which can be read only once.
std::string head_of(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    return "";
  }
  std::string head(64 << 10, ' ');
  std::ifstream stream(file);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  return head;
}

/// It is empty, has zones, or is ashtrace's own under any name.
bool shows_no_rows(const fs::path& file) {
  if (!fs::is_regular_file(file) || fs::is_empty(file) || kept_for_good(file)) {
    return true;
  }
  const std::string head = head_of(file);
  const auto has = [&](std::string_view text) { return head.find(text) != std::string::npos; };
  return (FileKind::of(file).extension.ends_with("json") && has("Polygon\"")) ||
         (head.starts_with("{\n  \"") &&
          (has(R"("format": "ashtrace-)") || has(R"("rows_used": )")));
}

struct FolderWalk {
  std::vector<InputFile> tables;
  std::vector<std::string> others;
  std::set<std::string> removed;
  /// A link may lead back to one of these.
  std::set<std::pair<dev_t, ino_t>> entered;

  /// `folder.partition` is what the folders down to this one stand for.
  void enter(const InputFile& folder) {
    if (struct stat status{}; stat(folder.path.c_str(), &status) == 0 &&
                              !entered.emplace(status.st_dev, status.st_ino).second) {
      return;
    }
    std::set<std::string> folders;
    const std::vector<fs::directory_entry> entries(fs::directory_iterator(folder.path), {});
    const bool is_dataset = std::ranges::any_of(entries, is_of_a_dataset);
    for (const fs::directory_entry& entry : entries) {
      const fs::path& path = entry.path();
      const std::string name = path.filename();
      if (name == kDeltaLog && entry.is_directory()) {
        removed.merge(removed_by_delta_log(folder.path));
      }
      if (is_hidden(name) || (is_dataset && name.starts_with('_') && entry.is_directory() &&
                              !is_of_a_dataset(entry))) {
        continue;
      }
      if (entry.is_directory()) {
        folders.insert(path.filename());
      } else if (holds_no_rows(path) || is_geolife_labels(path)) {
        continue;
      } else if (is_table(path)) {
        tables.push_back({path, folder.partition});
      } else {
        others.push_back(path);
      }
    }
    for (const std::string& name : folders) {
      InputFile inner{fs::path(folder.path) / name, folder.partition};
      if (const auto equals = name.find('='); equals != std::string::npos) {
        const std::string value = name.substr(equals + 1);
        inner.partition.emplace_back(name.substr(0, equals), value == "__HIVE_DEFAULT_PARTITION__"
                                                                 ? ""
                                                                 : arrow::util::UriUnescape(value));
      }
      enter(inner);
    }
  }

  /// A file with a table of its name beside it is what that table was made from.
  void refuse_others(const std::string& folder) {
    const auto stem_of = [](const std::string& path) {
      return fs::path(path).replace_filename(bare_name(path)).string();
    };
    std::set<std::string> stems;
    for (std::size_t i = 0; i < tables.size() && !others.empty(); ++i) {
      stems.insert(stem_of(tables[i].path));
    }
    std::erase_if(others, [&](const std::string& path) {
      return stems.contains(stem_of(path)) || shows_no_rows(path);
    });
    if (!others.empty()) {
      throw InputError(formatted(
          "{} holds {} may have people and can't be read, such as {}; save each as .csv, .parquet "
          "or .gpx under the same name or, if it has nobody, move it out or name the other files "
          "one by one",
          folder, counted(others.size(), "file that", "files that"), std::ranges::min(others)));
    }
  }
};

}  // namespace

std::vector<InputFile> list_folder(const std::string& folder) {
  FolderWalk walk;
  try {
    walk.enter({folder});
    std::erase_if(walk.tables,
                  [&](const InputFile& file) { return walk.removed.contains(file.path); });
    walk.refuse_others(folder);
  } catch (const fs::filesystem_error& error) {
    constexpr std::size_t kMostShown = 200;
    throw InputError(formatted("can't read {}: {}", error.path1().string().substr(0, kMostShown),
                               error.code().message()));
  }
  if (walk.tables.empty()) {
    throw InputError(
        formatted("{} holds no .csv, .tsv, .txt, .parquet, .gpx or .plt file", folder));
  }
  std::ranges::sort(walk.tables, {}, &InputFile::path);
  return std::move(walk.tables);
}

std::optional<std::string> kept_for_good(const std::string& file) {
  const std::string head = head_of(file);
  if (head.starts_with(R"({"format":"ashtrace-ledger")")) {
    return "ledger";
  }
  const bool is_key =
      head.starts_with("# Secret") && head.find("format = \"ashtrace ") != std::string::npos;
  return is_key ? std::optional<std::string>("key") : std::nullopt;
}

bool would_be_listed(const std::string& folder, const std::string& file) {
  // A path out of the folder starts with "..", which counts as hidden.
  return std::ranges::none_of(fs::path(file).lexically_relative(folder), is_hidden) &&
         !holds_no_rows(file);
}

}  // namespace ashtrace::detail
