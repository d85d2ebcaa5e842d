#include "ashtrace/server/kit.hpp"

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/engine.hpp"

namespace ashtrace::server {
namespace {

std::string method_list(const std::vector<contest::Method>& methods) {
  std::string text;
  for (const contest::Method& method : methods) {
    std::string parameters;
    for (const contest::Parameter& parameter : method.parameters) {
      parameters += formatted("{}{}", parameters.empty() ? ':' : ',', parameter.usual);
    }
    text += formatted("- `{}{}`: {}\n", method.name, parameters, method.help);
  }
  return text;
}

std::string file_list(const contest::Description& rules) {
  std::string text;
  for (const auto& [role, format] : {std::pair("The original", &rules.original),
                                     {"A defence", &rules.submission},
                                     {"The release that the judge makes of it", &rules.release},
                                     {"The judge's secret", &rules.secret},
                                     {"The attackers' knowledge", &rules.knowledge},
                                     {"A guess at identities", &rules.identity_guess},
                                     {"A guess at attributes", &rules.attribute_guess}}) {
    text += formatted("**{}: `{}`.** {}\n\n", role, format->file_name, trim(format->help));
  }
  return text;
}

std::string program_guide(const contest::Description& rules) {
  return formatted(R"(## Programs

You submit a program, and the judge runs it on people whom you haven't seen. It is one text file whose
first line names its interpreter, such as `#!/usr/bin/env python3`. It reads `{}` from its working
folder and writes the defence to standard output. It has no network, and can write only in `/tmp`.

It runs first on the practice data, where you are shown its errors, and then on the unseen data, where
you are told only its scores or that it failed. Each team's last program is published at the close.

)",
                   rules.original.file_name);
}

std::string readme(const Settings& settings) {
  const contest::Description& rules = settings.description();
  return formatted(
      R"(# Starter kit: {0}

Each team alters a data set of its own. The judge publishes a shuffled copy, and the other teams guess
who is who, and what their knowledge withholds. A defence is as safe as its best attack leaves it. The
contest's page has the utility floor, your quotas and the times.

The files here are one round on practice data. None of its people is in the contest.

## On your own machine

Run these in the kit's folder. They use the judge's own code, and the terms in `contest.toml`.

```sh
ashtrace contest defend --rules . --defence none {2} -o my-defence.csv
ashtrace contest check --rules . {2} my-defence.csv
ashtrace contest judge --rules . {2} my-defence.csv --knowledge {3}
ashtrace contest attack --rules . {4} --knowledge {3} -o my-guess.csv
ashtrace contest attack --rules . {4} --knowledge {3} --goal attribute -o my-estimates.csv
ashtrace contest score --rules . {2} my-guess.csv --secret {1}
```

Sample defences, with their usual parameters:

{5}
Attacks:

{6}
## On the server

Use the page, or curl with the page's address as `URL` and your team's token as `TOKEN`. `ID` is one of
the `releases` that the first command lists. Sending the same file again costs nothing.

    api() {{ route=$1; shift; curl -sS --fail-with-body --retry 5 -H "Authorization: Bearer $TOKEN" "$URL/api/$route" "$@"; }}
    api me
{7}    api releases/$ID/release -OJ
    api releases/$ID/knowledge -OJ
    api releases/$ID/identity --data-binary @my-guess.csv
    api releases/$ID/attribute --data-binary @my-estimates.csv

{8}## Files

{9}## Scores

{10}
)",
      rules.title, rules.secret.file_name, rules.original.file_name, rules.knowledge.file_name,
      rules.release.file_name, method_list(rules.defences), method_list(rules.attacks),
      settings.open_source ? "    api defences --data-binary @my-program.py\n"
                           : "    api original -o my-original.csv\n"
                             "    api defences --data-binary @my-defence.csv\n",
      settings.open_source ? program_guide(rules) : "", file_list(rules), trim(rules.scoring));
}

}  // namespace

std::vector<contest::File> starter_kit(const Settings& settings, const contest::Dataset& practice) {
  const contest::Description& rules = settings.description();
  const auto judge = settings.rules->load(practice);
  contest::File defence = contest::run_defence(*settings.rules, *judge, "none", 0);
  RandomSource random = RandomSource::secure();
  contest::Publication publication = judge->publish(defence, random);
  contest::Guesses guesses =
      contest::run_attack(*settings.rules, "best", publication.release, practice.knowledge, 0);
  return {{"README.md", readme(settings)},
          {rules.original.file_name, practice.original.bytes},
          {rules.knowledge.file_name, practice.knowledge.bytes},
          {rules.submission.file_name, std::move(defence.bytes)},
          {rules.release.file_name, std::move(publication.release.bytes)},
          {rules.secret.file_name, std::move(publication.secret.bytes)},
          {rules.identity_guess.file_name, std::move(guesses.identity.value().bytes)},
          {rules.attribute_guess.file_name, std::move(guesses.attribute.value().bytes)}};
}

}  // namespace ashtrace::server
