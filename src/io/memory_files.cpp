#include "ashtrace/io/memory_files.hpp"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

std::mutex runs_mutex;
std::map<const Supervisor*, MemoryFiles*> files_of_run;

/// A struct's fields become columns named "a.b", as they are in Parquet.
arrow::Result<std::shared_ptr<arrow::Table>> import_flat(ArrowArrayStream* stream) {
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ImportRecordBatchReader(stream));
  ARROW_ASSIGN_OR_RAISE(auto table, reader->ToTable());
  const auto is_struct = [](const auto& field) {
    return field->type()->id() == arrow::Type::STRUCT;
  };
  while (std::ranges::any_of(table->schema()->fields(), is_struct)) {
    ARROW_ASSIGN_OR_RAISE(table, table->Flatten());
  }
  return table;
}

}  // namespace

MemoryFiles::MemoryFiles(const Supervisor& run) : run_(run) {
  const std::scoped_lock lock(runs_mutex);
  files_of_run[&run_] = this;
}

MemoryFiles::~MemoryFiles() {
  for (const auto& [path, descriptor] : descriptors_) {
    close(descriptor);
  }
  const std::scoped_lock lock(runs_mutex);
  files_of_run.erase(&run_);
}

MemoryFiles* MemoryFiles::current() {
  const std::scoped_lock lock(runs_mutex);
  const auto found = files_of_run.find(Supervisor::current());
  return found == files_of_run.end() ? nullptr : found->second;
}

void MemoryFiles::add_input(const std::string& name, ArrowArrayStream* stream) {
  const auto table = import_flat(stream);
  if (!table.ok()) {
    throw InputError(formatted("can't read {} as a table: {}", name, table.status().message()));
  }
  const std::scoped_lock lock(mutex_);
  names_.push_back(name);
  tables_[name] = *table;
}

void MemoryFiles::add_output(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  names_.push_back(name);
}

bool MemoryFiles::holds(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(names_, [&](const auto& name) { return path.starts_with(name); });
}

std::vector<std::string> MemoryFiles::written() const {
  const std::scoped_lock lock(mutex_);
  return written_;
}

bool MemoryFiles::export_table(const std::string& path, ArrowArrayStream* stream) const {
  const auto found = table(path);
  return found &&
         arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(found), stream)
             .ok();
}

std::optional<std::string> MemoryFiles::text(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = descriptors_.find(path);
  if (found == descriptors_.end()) {
    return std::nullopt;
  }
  std::string text(lseek(found->second, 0, SEEK_END), '\0');
  if (std::cmp_not_equal(pread(found->second, text.data(), text.size(), 0), text.size())) {
    throw std::system_error(errno, std::generic_category(), "can't read " + path);
  }
  return text;
}

std::shared_ptr<arrow::Table> MemoryFiles::table(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(path);
  return found == tables_.end() ? nullptr : found->second;
}

void MemoryFiles::keep_table(const std::string& path, std::shared_ptr<arrow::Table> table) {
  const std::scoped_lock lock(mutex_);
  tables_[path] = std::move(table);
}

int MemoryFiles::create_text(const std::string& path) {
  const int descriptor = memfd_create("ashtrace", MFD_CLOEXEC);
  if (descriptor < 0) {
    return descriptor;
  }
  const std::scoped_lock lock(mutex_);
  if (const auto [entry, is_new] = descriptors_.emplace(path, descriptor); !is_new) {
    close(std::exchange(entry->second, descriptor));
  }
  return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

void MemoryFiles::note_written(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  written_.push_back(path);
}

bool is_in_memory(const std::string& path) {
  const MemoryFiles* files = MemoryFiles::current();
  return files != nullptr && files->holds(path);
}

}  // namespace ashtrace
