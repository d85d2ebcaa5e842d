#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "ashtrace/server/database.hpp"
#include "ashtrace/server/history.hpp"
#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

/// The files of a submission. Their numbers are stored.
enum class Part { kUpload = 0, kRelease = 1, kSecret = 2 };

/// The number of the data set in the starter kit. Every other has that of its team.
constexpr Id kPractice = 0;

/// A contest's database. Each change is on the disk, whole, before it returns or shows in the
/// history. Safe on any thread.
class Store {
 public:
  /// Fills an empty file. Throws InputError if the database is of another format, or was made under
  /// other settings than these.
  Store(const std::string& path, const Settings& settings);

  /// As it is now; later changes leave it alone.
  std::shared_ptr<const History> history() const;

  void add_dataset(Id number, const contest::Dataset& dataset);
  bool has_dataset(Id number);
  contest::File original(Id number);
  contest::File knowledge(Id number);

  /// Adds the next team, or replaces one.
  void put_team(const Team& team);

  /// Numbers the submission, and returns the number.
  Id add_submission(Submission submission, const std::map<Part, std::string_view>& files);
  std::string file(Id submission, Part part);

  void change_state(const std::function<void(State& state, Id last_submission)>& edit);

 private:
  void create(const std::string& terms);
  History load();
  void change(const std::function<void(History&)>& work);
  std::string read_file(const char* query, Parameters parameters);

  const contest::Description& description_;
  std::mutex database_mutex_;
  Database database_;
  mutable std::mutex history_mutex_;
  std::shared_ptr<const History> history_;
};

}  // namespace ashtrace::server
