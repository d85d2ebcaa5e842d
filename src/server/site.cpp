#include "ashtrace/server/site.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/server/results.hpp"
#include "ashtrace/server/views.hpp"

namespace ashtrace::server {
namespace {

constexpr std::uint64_t kFormBytes = 1024;
constexpr std::uint64_t kProgramBytes = kMegabyte;

Response json_response(const Json& json, Status status = Status::kOk) {
  return {.body = to_text(json) + '\n', .status = status};
}

Response refusal_response(Status status, const std::string& message) {
  return json_response({{"error", message}}, status);
}

Response faults_response(const contest::Refusal& refusal) {
  Json json = {{"error", refusal.what()}};
  for (const auto& [line, rule, message] : refusal.faults()) {
    json["faults"].push_back({{"line", line}, {"rule", rule}, {"message", message}});
  }
  return json_response(json, Status::kInvalid);
}

Response download(std::string name, std::string bytes) {
  std::ranges::replace_if(
      name, [](char byte) { return byte != '.' && !contest::is_name({&byte, 1}); }, '_');
  return {.body = std::move(bytes), .type = "application/octet-stream", .file_name = name};
}

/// As it is on the disk, compressed or not.
std::string read_whole_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  checked(file ? 0 : -1, "read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

[[noreturn]] void refuse_address() {
  throw Refusal(Status::kNotFound, "there is nothing at this address");
}

Json admission_json(const Admission& admission) {
  return {{"id", admission.team}, {"token", admission.token}};
}

std::string text_in(const Json& form, const char* key) {
  return form.contains(key) && form[key].is_string()
             ? std::string(trim(form[key].get_ref<const std::string&>()))
             : "";
}

}  // namespace

struct Site::Call {
  const Request& request;
  std::shared_ptr<const History> history;
  bool is_organiser = false;
  /// 0 for none.
  Id team_id = 0;

  /// Whether the path is /api/ and then `parts`, of which "*" is any.
  bool is(std::initializer_list<std::string_view> parts) const {
    const auto& path = request.path;
    return path.size() == parts.size() + 1 && path[0] == "api" &&
           std::equal(parts.begin(), parts.end(), path.begin() + 1,
                      [](auto part, const auto& given) { return part == "*" || part == given; });
  }

  /// The second part of every address that has a number; 0, which nothing has, if it isn't one.
  Id number() const { return static_cast<Id>(contest::to_whole(request.path[2]).value_or(0)); }

  Id team() const {
    if (team_id == 0) {
      throw Refusal(is_organiser ? Status::kForbidden : Status::kUnauthorized,
                    "this needs a team's token, in the header 'Authorization: Bearer TOKEN'");
    }
    return team_id;
  }

  void need_organiser() const {
    if (!is_organiser) {
      throw Refusal(team_id > 0 ? Status::kForbidden : Status::kUnauthorized,
                    "this needs the organiser's token");
    }
  }
};

Site::Site(Folder folder, std::vector<std::string> names)
    : folder_(std::move(folder)),
      names_(std::move(names)),
      settings_(open_contest(folder_)),
      lock_(lock_contest(folder_)),
      store_(folder_.database(), settings_),
      referee_(folder_, settings_, store_),
      organiser_hash_(sha256_base64(read_password(folder_.organiser_token()))),
      door_(folder_),
      page_(contest_page(settings_, nullptr)),
      throttle_(settings_.quotas.requests_per_minute) {
  write_kit_terms(folder_, settings_);
}

Response Site::answer(const Request& request) {
  const Supervisor::Scope scope(&supervisor_);
  Call call = {request};
  try {
    check_site(request, names_);
    follow_schedule(store_, settings_.schedule);
    call.history = store_.history();
    // Hashes are compared, so the time that it takes tells nothing of a token.
    const std::string hash = sha256_base64(request.token);
    call.is_organiser = hash == organiser_hash_;
    for (const Team& team : call.history->teams) {
      call.team_id = team.token_hash == hash && !team.is_removed ? team.id : call.team_id;
    }
    throttle_.admit(call.is_organiser || call.team_id > 0 ? hash : request.address);
    return request.is_post ? post(call) : get(call);
  } catch (const Refusal& refusal) {
    return refusal_response(refusal.status, refusal.what());
  } catch (const contest::Refusal& refusal) {
    return faults_response(refusal);
  } catch (const Cancelled&) {
    return refusal_response(Status::kStopping,
                            "the server is stopping; no quota was used, so send it again later");
  } catch (const std::exception& error) {
    return failure(call, error.what());
  }
}

Response Site::failure(const Call& call, const std::string& cause) {
  const std::string reference = new_token().substr(0, 8);
  const std::string line =
      formatted("{}Z {} team {}: {}\n", format_local_time(now()), reference, call.team_id, cause);
  const Descriptor log(
      open(folder_.log().c_str(), O_CREAT | O_APPEND | O_WRONLY | O_CLOEXEC, 0600));
  // On a full disk, the terminal still gets the line.
  for (const int file : {log.number(), STDERR_FILENO}) {
    [[maybe_unused]] const auto written = write(file, line.data(), line.size());
  }
  return refusal_response(
      Status::kFailed,
      formatted(
          "the judge failed, and no quota was used; the organiser's log has the cause under {}",
          reference));
}

Response Site::get(const Call& call) {
  if (call.request.path.empty()) {
    return {.body = page_, .type = "text/html; charset=utf-8"};
  }
  if (call.is({"board"})) {
    return board(call);
  }
  if (call.is({"me"})) {
    return account(call);
  }
  if (call.is({"sources", "*"})) {
    return source(call);
  }
  if (call.is({"export", "*"})) {
    return exported(call);
  }
  if (call.is({"original"}) || call.is({"kit", "*"}) || call.is({"submissions", "*"}) ||
      call.is({"releases", "*", "release"}) || call.is({"releases", "*", "knowledge"})) {
    auto turn = downloads_.take(call.team());
    call.request.be_patient();
    Response response = team_file(call);
    response.held = std::move(turn);
    return response;
  }
  refuse_address();
}

Response Site::post(const Call& call) {
  if (call.is({"teams"})) {
    return join(call);
  }
  if (call.is({"defences"}) || call.is({"releases", "*", "identity"}) ||
      call.is({"releases", "*", "attribute"})) {
    return submit(call);
  }
  call.need_organiser();
  if (call.is({"teams", "*", "token"})) {
    return json_response(admission_json(referee_.renew_token(call.number())));
  }
  if (call.is({"teams", "*", "remove"})) {
    referee_.remove_team(call.number());
  } else if (call.is({"phase", "attack"}) || call.is({"phase", "closed"})) {
    referee_.advance(call.is({"phase", "attack"}) ? Phase::kAttack : Phase::kClosed);
  } else if (call.is({"freeze"}) || call.is({"unfreeze"})) {
    referee_.set_frozen(call.is({"freeze"}));
  } else if (call.is({"joining", "open"})) {
    const auto teams = std::ranges::count(call.history->teams, false, &Team::is_removed);
    if (teams >= settings_.teams) {
      throw Refusal(Status::kConflict, "the contest is full");
    }
    door_.open(settings_.teams - teams);
  } else if (call.is({"joining", "closed"})) {
    door_.close();
  } else {
    refuse_address();
  }
  const State state = store_.history()->state;
  return json_response(
      {{"phase", phase_name(state.phase, settings_)}, {"frozen", state.frozen_after.has_value()}});
}

// The organiser sees the frozen board too, as that screen may be on the wall.
Response Site::board(const Call& call) {
  const std::scoped_lock lock(board_mutex_);
  if (board_history_ != call.history) {
    board_ = board_json(*call.history, call.history->last_shown(), settings_).dump() + '\n';
    board_history_ = call.history;
  }
  return {.body = board_};
}

Response Site::account(const Call& call) {
  if (call.is_organiser) {
    const auto [unused, shared] = door_.codes();
    return json_response({{"role", "organiser"},
                          {"join_codes", unused},
                          {"join_code", shared ? Json(*shared) : Json()}});
  }
  Json json = team_json(*call.history, call.team(), settings_);
  json["releases"] = referee_.are_releases_out(*call.history)
                         ? releases_json(*call.history, call.team(), settings_)
                         : Json::array();
  json["kit"] = kit_names(folder_);
  return json_response(json);
}

Response Site::join(const Call& call) {
  const Json form = Json::parse(call.request.read_body(kFormBytes), nullptr, false);
  if (!form.is_object()) {
    throw Refusal(Status::kBadRequest, R"(send JSON, as in {"name": "Owls", "code": "CODE"})");
  }
  Admission admission;
  const auto add_team = [&] {
    call.request.be_patient();
    admission = referee_.join(text_in(form, "name"), call.is_organiser);
  };
  call.is_organiser ? add_team() : door_.admit(text_in(form, "code"), add_team);
  return json_response(admission_json(admission));
}

Response Site::submit(const Call& call) {
  const Id team = call.team();
  const auto turn = uploads_.take(team);
  const bool is_defence = call.is({"defences"});
  call.request.be_patient();
  const std::string upload = call.request.read_body(
      is_defence && settings_.open_source ? kProgramBytes : settings_.upload_bytes());
  const Receipt receipt =
      is_defence
          ? referee_.defend(team, upload)
          : referee_.guess(team, call.number(), contest::parse_goal(call.request.path[3]), upload);
  const auto history = store_.history();
  Json json = submission_json(*history, history->submission(receipt.submission));
  json["repeat"] = receipt.is_repeat;
  return json_response(json);
}

Response Site::team_file(const Call& call) {
  const History& history = *call.history;
  const contest::Description& rules = settings_.description();
  const Id team = call.team();
  const auto keep_unseen = [&](Id owner) {
    if (settings_.open_source && owner == team) {
      throw Refusal(Status::kForbidden,
                    "your program's data stays unseen by you; the kit has data to practise on");
    }
  };
  if (call.is({"original"})) {
    keep_unseen(team);
    return download("my-" + rules.original.file_name, store_.original(team).bytes);
  }
  if (call.is({"kit", "*"})) {
    const std::string& name = call.request.path[2];
    if (std::ranges::count(kit_names(folder_), name) == 0) {
      refuse_address();
    }
    return download(name, read_whole_file(folder_.kit() + '/' + name));
  }
  const Id id = call.number();
  if (call.is({"submissions", "*"})) {
    if (id < 1 || id > history.last_submission() || history.submission(id).team != team) {
      throw Refusal(Status::kNotFound, "you have no such submission");
    }
    return download(formatted("submission-{}.txt", id), store_.file(id, Part::kUpload));
  }
  const Id defender = referee_.published(history, id).team;
  keep_unseen(defender);
  if (defender == team && call.is({"releases", "*", "knowledge"}) &&
      history.state.phase == Phase::kDefend) {
    throw Refusal(Status::kForbidden,
                  "what attackers know of your people is kept from you until the defences end");
  }
  return call.is({"releases", "*", "release"})
             ? download(formatted("{}-{}", id, rules.release.file_name),
                        store_.file(id, Part::kRelease))
             : download(formatted("{}-{}", id, rules.knowledge.file_name),
                        store_.knowledge(defender).bytes);
}

Response Site::source(const Call& call) {
  if (!settings_.open_source || call.history->state.phase != Phase::kClosed) {
    throw Refusal(Status::kForbidden, "only programs are published, and only at the close");
  }
  const Id id = referee_.published(*call.history, call.number()).id;
  return download(formatted("program-{}.txt", id), store_.file(id, Part::kUpload));
}

Response Site::exported(const Call& call) {
  call.need_organiser();
  const bool is_results = call.is({"export", "results.csv"});
  if (!is_results && !call.is({"export", "scores.csv"})) {
    refuse_address();
  }
  const std::scoped_lock lock(files_mutex_);
  const std::string path = folder_.judge() + "/export.csv";
  write_table(path,
              is_results ? results_table(*call.history, settings_) : scores_table(*call.history),
              Access::kOwnerOnly);
  return download(call.request.path[2], read_whole_file(path));
}

}  // namespace ashtrace::server
