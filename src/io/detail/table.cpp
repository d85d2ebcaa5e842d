#include "ashtrace/io/detail/table.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/gps_files.hpp"
#include "ashtrace/io/detail/typed_cells.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace::detail {
namespace {

/// An open file, with its wanted columns split between its own and its folders'.
struct Job {
  std::size_t number = 0;
  std::unique_ptr<TableFile> file;
  std::vector<std::size_t> wanted;
  /// The distinct ones of the file's own.
  std::vector<std::size_t> own;
  /// For each wanted column, its index among `own` and then `constants`.
  std::vector<std::size_t> slots;
  std::vector<std::vector<std::string_view>> constants;
};

}  // namespace

/// Threads take a file each while there are any, so that they decompress side by side, and then
/// share the pieces of those still open.
class Table::Scan {
 public:
  Scan(const Table& table, const Choose& choose, const Visit& visit, std::uint64_t bytes)
      : table_(table), choose_(choose), visit_(visit), progress_("Reading", bytes) {}

  void run() {
    parallel_tasks(thread_count(), [&](std::size_t worker) {
      RowBlock block;
      try {
        work(worker, block);
      } catch (...) {
        is_stopped_ = true;
        const std::scoped_lock lock(mutex_);
        opened_.notify_all();
        if (!fault_ || block.order < fault_order_) {
          fault_ = std::current_exception();
          fault_order_ = block.order;
        }
      }
    });
    if (fault_) {
      std::rethrow_exception(fault_);
    }
  }

 private:
  void work(std::size_t worker, RowBlock& block) {
    while (const std::shared_ptr<Job> job = next_job(block.order)) {
      RowBlock own;
      own.columns.resize(job->own.size());
      for (const auto& constant : job->constants) {
        own.columns.push_back({.texts = constant.data()});
      }
      block = {&job->file->header, job->wanted, std::vector<Cells>(job->wanted.size())};
      block.locate = [&](std::size_t row) { return own.locate(row); };
      const auto visit = [&] {
        for (std::size_t i = 0; i < job->slots.size(); ++i) {
          block.columns[i] = own.columns[job->slots[i]];
        }
        block.rows = own.rows;
        block.order = own.order;
        if (block.rows > 0 && !visit_(worker, block)) {
          is_stopped_ = true;
        }
      };
      try {
        do {
          own.order = job->number << 32;
        } while (!is_stopped_ && job->file->read_piece(job->own, own, progress_, visit));
      } catch (...) {
        block.order = own.order;
        throw;
      }
      const std::scoped_lock lock(mutex_);
      std::erase(open_, job);
    }
  }

  /// `order` is set to that of a file being opened, for any fault in it.
  std::shared_ptr<Job> next_job(std::uint64_t& order) {
    std::unique_lock lock(mutex_);
    while (!is_stopped_ && next_file_ < table_.files_.size()) {
      const auto job = std::make_shared<Job>(next_file_++);
      order = job->number << 32;
      // Opening is most of the work on a small file.
      ++opening_;
      lock.unlock();
      job->file = table_.open(job->number);
      lock.lock();
      --opening_;
      opened_.notify_all();
      if (!job->file->header.names.empty()) {
        plan(*job);
        return open_.emplace_back(job);
      }
    }
    opened_.wait(lock, [&] { return is_stopped_ || opening_ == 0 || !open_.empty(); });
    return is_stopped_ || open_.empty() ? nullptr : open_[next_shared_++ % open_.size()];
  }

  void plan(Job& job) {
    const Header& header = job.file->header;
    if (header.names != last_names_) {
      last_wanted_ = choose_(header);
      last_names_ = header.names;
    }
    job.wanted = last_wanted_;
    const auto& partition = table_.files_[job.number].partition;
    const std::size_t width = header.names.size() - partition.size();
    std::ranges::copy_if(job.wanted, std::back_inserter(job.own),
                         [&](std::size_t column) { return column < width; });
    std::ranges::sort(job.own);
    job.own.erase(std::ranges::unique(job.own).begin(), job.own.end());
    for (const std::size_t column : job.wanted) {
      if (column < width) {
        job.slots.push_back(std::ranges::lower_bound(job.own, column) - job.own.begin());
      } else {
        job.slots.push_back(job.own.size() + job.constants.size());
        job.constants.emplace_back(kBlockRows, partition[column - width].second);
      }
    }
  }

  const Table& table_;
  const Choose& choose_;
  const Visit& visit_;
  Progress progress_;
  std::atomic<bool> is_stopped_ = false;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::size_t opening_ = 0;
  std::size_t next_file_ = 0;
  std::size_t next_shared_ = 0;
  std::vector<std::shared_ptr<Job>> open_;
  std::vector<std::string> last_names_;
  std::vector<std::size_t> last_wanted_;
  std::exception_ptr fault_;
  std::uint64_t fault_order_ = 0;
};

Table::Table(std::vector<InputFile> files, CsvOptions options)
    : files_(std::move(files)), options_(std::move(options)) {
  for (const InputFile& file : files_) {
    stored_.emplace_back(file.path);
  }
  for (std::size_t file = 0; file < files_.size() && !first_; ++file) {
    if (auto opened = open(file); !opened->header.names.empty()) {
      first_ = std::move(opened);
    }
  }
  if (!first_) {
    throw InputError(formatted("{} is empty", name()));
  }
}

std::unique_ptr<TableFile> Table::open(std::size_t file) const {
  const std::string& path = files_[file].path;
  if (is_in_memory(path)) {
    return open_in_memory(path, options_.columns);
  }
  auto bytes = stored_[file].open();
  auto opened = signature_of(*bytes) == "PAR1"
                    ? open_parquet(path, std::move(bytes))
                    : open_csv(path, std::move(bytes), options_, first_.get());
  std::vector<std::string>& names = opened->header.names;
  for (const auto& [key, value] : files_[file].partition) {
    if (!names.empty()) {
      // The person that a GPS log is given yields to one that the folders or the options name.
      const auto guess = std::ranges::find_if(names, is_guessed_person);
      if (guess != names.end() &&
          (key == kNameOfFile || key == kNameOfFolder || user_role({}).fits(plain_name(key)))) {
        guess->clear();
      }
      // A column that the file has too is read from the file.
      names.push_back(std::ranges::find(names, key) == names.end() ? key : "");
    }
  }
  return opened;
}

std::vector<std::string> Table::paths() const {
  std::vector<std::string> paths;
  std::ranges::transform(files_, std::back_inserter(paths), &InputFile::path);
  return paths;
}

std::string Table::name() const {
  return files_.size() == 1 ? files_[0].path
                            : formatted("{} and {} more", files_[0].path, files_.size() - 1);
}

void Table::scan(const Choose& choose, const Visit& visit) const {
  std::uint64_t bytes = 0;
  for (const StoredBytes& stored : stored_) {
    bytes += is_in_memory(stored.path()) ? rows_in_memory(stored.path()) : stored.size();
  }
  Scan(*this, choose, visit, bytes).run();
}

}  // namespace ashtrace::detail
