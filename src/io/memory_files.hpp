#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/base/cancel.hpp"

// https://arrow.apache.org/docs/format/CStreamInterface.html
struct ArrowArrayStream;

namespace arrow {
class Table;
}

namespace ashtrace {

/// Tables and texts in memory that stand in for files. The readers and writers of one supervised
/// run find them by name, so that a command needn't know; no other run sees them. Safe on any
/// thread.
class MemoryFiles {
 public:
  explicit MemoryFiles(const Supervisor& run);
  ~MemoryFiles();
  MemoryFiles(const MemoryFiles&) = delete;
  MemoryFiles& operator=(const MemoryFiles&) = delete;

  /// Those of this thread's run, or null.
  static MemoryFiles* current();

  /// Consumes the stream. Its buffers are shared, and never written to. Throws InputError.
  void add_input(const std::string& name, ArrowArrayStream* stream);

  /// Keeps in memory whatever is written to a path that starts with `name`.
  void add_output(const std::string& name);

  bool holds(const std::string& path) const;

  /// The paths that the run has written, in memory or on disk, in order.
  std::vector<std::string> written() const;

  /// False if there is no such table. A small one that went to disk is here too.
  bool export_table(const std::string& path, ArrowArrayStream* stream) const;

  /// What was written to a path in memory through an OutputFile.
  std::optional<std::string> text(const std::string& path) const;

  // The rest is for the readers and writers.
  std::shared_ptr<arrow::Table> table(const std::string& path) const;
  void keep_table(const std::string& path, std::shared_ptr<arrow::Table> table);
  /// A descriptor to write to, which the caller closes; negative on failure.
  int create_text(const std::string& path);
  void note_written(const std::string& path);

 private:
  const Supervisor& run_;
  mutable std::mutex mutex_;
  std::vector<std::string> names_;
  std::vector<std::string> written_;
  std::map<std::string, std::shared_ptr<arrow::Table>> tables_;
  std::map<std::string, int> descriptors_;
};

/// Whether `path` names one of the current MemoryFiles, and so nothing on disk.
bool is_in_memory(const std::string& path);

}  // namespace ashtrace
