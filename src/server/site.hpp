#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/report/json.hpp"
#include "ashtrace/server/door.hpp"
#include "ashtrace/server/folder.hpp"
#include "ashtrace/server/gate.hpp"
#include "ashtrace/server/referee.hpp"

namespace ashtrace::server {

/// A running contest: who may ask for what, and the answers. docs/commands/contest-serve.md lists
/// the addresses. No secret is ever served, even to the organiser.
class Site {
 public:
  /// `names` are those by which the server may be reached, beside its addresses and localhost.
  /// Throws if the folder is no contest, or has a server already.
  Site(Folder folder, std::vector<std::string> names);

  /// Safe on any thread, and never throws.
  Response answer(const Request& request);

  /// Cuts short the judging that is under way, which then counts for nothing.
  void stop() { supervisor_.cancel(); }

  const Settings& settings() const { return settings_; }
  JoinCodes join_codes() const { return door_.codes(); }
  std::shared_ptr<const History> history() const { return store_.history(); }

 private:
  /// A request, with who made it and how things stood.
  struct Call;

  Response get(const Call& call);
  Response post(const Call& call);
  Response board(const Call& call);
  Response account(const Call& call);
  Response join(const Call& call);
  Response submit(const Call& call);
  Response team_file(const Call& call);
  Response source(const Call& call);
  Response exported(const Call& call);
  Response failure(const Call& call, const std::string& cause);

  Folder folder_;
  std::vector<std::string> names_;
  Settings settings_;
  Descriptor lock_;
  Store store_;
  Referee referee_;
  std::string organiser_hash_;
  Door door_;
  std::string page_;
  Supervisor supervisor_;
  Throttle throttle_;
  Turns uploads_{1, "your last upload is still being judged; try again when it is done"};
  Turns downloads_{8, "you have too many downloads under way; try again when one is done"};

  std::mutex files_mutex_;
  /// The public board is made once for each change, however many watch it.
  std::mutex board_mutex_;
  std::shared_ptr<const History> board_history_;
  std::string board_;
};

}  // namespace ashtrace::server
