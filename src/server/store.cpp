#include "ashtrace/server/store.hpp"

#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::server {
namespace {

constexpr const char* kTables = R"(
CREATE TABLE contest (format INTEGER, terms TEXT, phase INTEGER, frozen_after INTEGER,
                      freeze_done INTEGER);
CREATE TABLE datasets (id INTEGER PRIMARY KEY, original BLOB, knowledge BLOB);
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT, token_hash TEXT, is_removed INTEGER);
CREATE TABLE submissions (id INTEGER PRIMARY KEY, team INTEGER, kind INTEGER, time INTEGER,
                          digest TEXT, target INTEGER, utility REAL);
CREATE TABLE scores (submission INTEGER, attack TEXT, goal TEXT, rate REAL, baseline REAL,
                     success REAL);
CREATE TABLE measures (submission INTEGER, score INTEGER, name TEXT, value REAL);
CREATE TABLE files (submission INTEGER, part INTEGER, content BLOB, PRIMARY KEY (submission, part));
)";

/// In `measures.score`, which otherwise counts a submission's scores from 0.
constexpr std::int64_t kOfUtility = -1;
constexpr std::int64_t kNotFrozen = -1;

/// The settings on which the stored data depends.
std::string fixed_terms(const Settings& settings) {
  return formatted("rules = \"{}\", open_source = {}, people = {} and knowledge_share = {}",
                   settings.description().name, settings.open_source, settings.people,
                   settings.knowledge_share);
}

template <typename Value>
std::int64_t stored(Value value) {
  return static_cast<std::int64_t>(value);
}

}  // namespace

Store::Store(const std::string& path, const Settings& settings)
    : description_(settings.description()), database_(path) {
  database_.transact([&] {
    bool is_empty = true;
    database_.run("SELECT 1 FROM sqlite_schema", {}, [&](const Row&) { is_empty = false; });
    if (is_empty) {
      create(fixed_terms(settings));
    }
    database_.run("SELECT format, terms FROM contest", {}, [&](const Row& row) {
      if (row.integer(0) != kFolderFormat) {
        throw InputError(
            formatted("{} is of format {}, which needs a later ashtrace", path, row.integer(0)));
      }
      if (row.text(1) != fixed_terms(settings)) {
        throw InputError(formatted(
            "this contest was made with {}; put those back in contest.toml, or make a new contest",
            row.text(1)));
      }
    });
    history_ = std::make_shared<const History>(load());
  });
}

void Store::create(const std::string& terms) {
  database_.run_script(kTables);
  database_.run("INSERT INTO contest VALUES (?, ?, 0, ?, 0)",
                {stored(kFolderFormat), terms, kNotFrozen});
}

History Store::load() {
  History history;
  database_.run("SELECT phase, frozen_after, freeze_done FROM contest", {}, [&](const Row& row) {
    history.state = {static_cast<Phase>(row.integer(0)),
                     row.integer(1) == kNotFrozen ? std::nullopt : std::optional(row.integer(1)),
                     row.integer(2)};
  });
  database_.run("SELECT * FROM teams ORDER BY id", {}, [&](const Row& row) {
    history.teams.push_back({row.integer(0), row.text(1), row.text(2), row.integer(3) != 0});
  });
  std::vector<Submission> all;
  database_.run("SELECT * FROM submissions ORDER BY id", {}, [&](const Row& row) {
    all.push_back({row.integer(0),
                   row.integer(1),
                   static_cast<Kind>(row.integer(2)),
                   row.integer(3),
                   row.text(4),
                   row.integer(5),
                   {.value = row.number(6)}});
  });
  database_.run("SELECT * FROM scores ORDER BY rowid", {}, [&](const Row& row) {
    all.at(row.integer(0) - 1)
        .scores.push_back({row.text(1),
                           contest::parse_goal(row.text(2)),
                           {row.number(3), row.number(4), row.number(5)}});
  });
  database_.run("SELECT * FROM measures ORDER BY rowid", {}, [&](const Row& row) {
    Submission& owner = all.at(row.integer(0) - 1);
    const std::int64_t score = row.integer(1);
    (score == kOfUtility ? owner.utility.measures : owner.scores.at(score).score.measures)
        .push_back({row.text(2), row.number(3)});
  });
  for (Submission& submission : all) {
    history.submissions.push_back(std::make_shared<const Submission>(std::move(submission)));
  }
  return history;
}

std::shared_ptr<const History> Store::history() const {
  const std::scoped_lock lock(history_mutex_);
  return history_;
}

void Store::change(const std::function<void(History&)>& work) {
  const std::scoped_lock writing(database_mutex_);
  auto next = std::make_shared<History>(*history());
  database_.transact([&] { work(*next); });
  const std::scoped_lock lock(history_mutex_);
  history_ = std::move(next);
}

std::string Store::read_file(const char* query, Parameters parameters) {
  const std::scoped_lock lock(database_mutex_);
  std::optional<std::string> content;
  database_.run(query, parameters, [&](const Row& row) { content = row.text(0); });
  if (!content) {
    throw std::runtime_error(formatted("the database has no answer to '{}'", query));
  }
  return *std::move(content);
}

void Store::add_dataset(Id number, const contest::Dataset& dataset) {
  const std::scoped_lock lock(database_mutex_);
  database_.run("INSERT INTO datasets VALUES (?, ?, ?)",
                {number, Bytes{dataset.original.bytes}, Bytes{dataset.knowledge.bytes}});
}

bool Store::has_dataset(Id number) {
  return read_file("SELECT count(*) FROM datasets WHERE id = ?", {number}) == "1";
}

contest::File Store::original(Id number) {
  return {description_.original.file_name,
          read_file("SELECT original FROM datasets WHERE id = ?", {number})};
}

contest::File Store::knowledge(Id number) {
  return {description_.knowledge.file_name,
          read_file("SELECT knowledge FROM datasets WHERE id = ?", {number})};
}

void Store::put_team(const Team& team) {
  change([&](History& history) {
    database_.run("REPLACE INTO teams VALUES (?, ?, ?, ?)",
                  {team.id, team.name, team.token_hash, stored(team.is_removed)});
    history.teams.resize(std::max<std::size_t>(history.teams.size(), team.id));
    history.teams[team.id - 1] = team;
  });
}

Id Store::add_submission(Submission submission, const std::map<Part, std::string_view>& files) {
  Id id = 0;
  const auto add_measures = [&](std::int64_t score, const std::vector<contest::Measure>& measures) {
    for (const auto& [name, value] : measures) {
      database_.run("INSERT INTO measures VALUES (?, ?, ?, ?)", {id, score, name, value});
    }
  };
  change([&](History& history) {
    id = submission.id = history.last_submission() + 1;
    database_.run("INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?)",
                  {id, submission.team, stored(submission.kind), submission.time, submission.digest,
                   submission.target, submission.utility.value});
    add_measures(kOfUtility, submission.utility.measures);
    for (std::int64_t index = 0; const auto& [attack, goal, score] : submission.scores) {
      database_.run(
          "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?)",
          {id, attack, contest::goal_name(goal), score.rate, score.baseline, score.success});
      add_measures(index++, score.measures);
    }
    for (const auto& [part, content] : files) {
      database_.run("INSERT INTO files VALUES (?, ?, ?)", {id, stored(part), Bytes{content}});
    }
    history.submissions.push_back(std::make_shared<const Submission>(std::move(submission)));
  });
  return id;
}

std::string Store::file(Id submission, Part part) {
  return read_file("SELECT content FROM files WHERE submission = ? AND part = ?",
                   {submission, stored(part)});
}

void Store::change_state(const std::function<void(State&, Id)>& edit) {
  change([&](History& history) {
    State& state = history.state;
    edit(state, history.last_submission());
    database_.run(
        "UPDATE contest SET phase = ?, frozen_after = ?, freeze_done = ?",
        {stored(state.phase), state.frozen_after.value_or(kNotFrozen), state.freeze_done});
  });
}

}  // namespace ashtrace::server
