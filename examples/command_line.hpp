#pragma once

// What the programs that read a CSV file have in common.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/cells.hpp>
#include <neurite/table/csv/options.hpp>

#include <CLI/CLI.hpp>

#include <concepts>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace command_line {

/// Names are given as a line of CSV, so one that holds a comma goes in double quotes.
inline std::vector<std::string> split_names(const std::vector<std::string>& given) {
    std::vector<std::string> names;
    for (const std::string& line : given) {
        for (neurite::csv_cells reader{line}; reader.next();) {
            for (const std::string_view name : reader.cells()) {
                names.emplace_back(neurite::detail::trimmed(name));
            }
        }
    }
    return names;
}

/// An option that takes A,B and may be given again.
inline CLI::Option* add_names(CLI::App& app, const char* flag, std::vector<std::string>& into, const char* help) {
    const auto store = [&into](const std::vector<std::string>& given) { into = split_names(given); };
    return app.add_option_function<std::vector<std::string>>(flag, store, help)
        ->allow_extra_args(false)
        ->type_name("A,B");
}

/// An unsigned option would take -1 for a huge number.
inline CLI::Validator not_negative() {
    return {
        [](const std::string& given) { return std::string{given.starts_with('-') ? "it must not be negative" : ""}; },
        ""};
}

/// A pair such as "--header,!--no-header".
inline CLI::Option* add_either(CLI::App& app, const char* flags, std::optional<bool>& into, const char* help) {
    return app.add_flag_function(flags, [&into](std::int64_t count) { into = count > 0; }, help);
}

/// An option that takes one character, "tab" or "space".
inline CLI::Option* add_character(CLI::App& app, const char* flag, std::optional<char>& into, const char* help) {
    const auto store = [&into, flag](const std::string& given) {
        const std::string meant = given == "tab" || given == "\\t" ? "\t" : (given == "space" ? " " : given);
        neurite::detail::require(meant.size() == 1, flag, " takes one character, but it was given ",
                                 neurite::detail::cited(given));
        into = meant.front();
    };
    return app.add_option_function<std::string>(flag, store, help)->type_name("CHAR");
}

/// The options of the CSV reader.
inline void add_reading_options(CLI::App& app, neurite::csv_options& into) {
    using neurite::date_order;
    static const std::map<std::string, date_order> orders{
        {"dmy", date_order::day_first}, {"mdy", date_order::month_first}, {"ymd", date_order::year_first}};
    const auto store_order = [&into](const std::string& given) { into.dates = orders.at(given); };
    for (CLI::Option* option : {
             add_either(app, "--header,!--no-header", into.header, "Whether the files name their columns"),
             app.add_option("--header-line", into.header_line, "The line of the header, counting from 1")
                 ->check(not_negative()),
             app.add_option("--skip-lines", into.skip_lines, "Lines to pass over, such as a row of units: 3,4")
                 ->delimiter(',')
                 ->allow_extra_args(false)
                 ->check(not_negative()),
             add_character(app, "--comment", into.comment, "What begins a line to pass over"),
             add_character(app, "--separator", into.separator, "What parts the cells: a character, tab or space"),
             add_character(app, "--decimal", into.decimal_mark, "The decimal mark, . or ,"),
             app.add_option_function<std::string>("--dates", store_order, "The order of day, month and year")
                 ->check(CLI::IsMember(orders)),
             add_names(app, "--missing", into.missing, "More words or numbers that mean missing"),
             app.add_flag("--keep-na", into.keep_na, "Keep NA and NULL as categories in a column of text"),
         }) {
        option->group("Reading");
    }
}

/// Whether two paths name one file, which need not be there yet. A pipe has no canonical path.
inline bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
    namespace fs = std::filesystem;
    std::error_code failure;
    const fs::path first = fs::weakly_canonical(fs::absolute(a), failure);
    return (!failure && first == fs::weakly_canonical(fs::absolute(b), failure)) || fs::equivalent(a, b, failure);
}

/// Before any work is done: every input must be there, and no output may replace an input or another output, or lie in
/// a folder that is not there. An empty path was not asked for.
inline void check_paths(std::vector<std::string> inputs, std::vector<std::string> outputs) {
    namespace fs = std::filesystem;
    using neurite::detail::require;
    std::erase(inputs, "");
    std::erase(outputs, "");
    for (const std::string& input : inputs) {
        require(fs::exists(input), input, ": there is no such file");
    }
    for (const std::string& output : outputs) {
        for (const std::string& other : inputs) {
            require(!same_file(output, other), output, " is named twice, and would be overwritten");
        }
        require(fs::is_directory(fs::absolute(output).parent_path()), output, ": there is no such folder");
        inputs.push_back(output);
    }
}

inline void print(const std::string& answer) {
    neurite::detail::require(static_cast<bool>(std::cout << answer << std::flush),
                             "the predictions could not be written");
}

/// Parses the arguments, calls `serve`, and returns the exit status. An error is one line on stderr, and a status of 1.
template <std::invocable Serve>
int run(CLI::App& app, int count, char** arguments, Serve serve) {
    try {
        app.parse(count, arguments);
        serve();
        return 0;
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const std::exception& failure) {
        std::cerr << app.get_name() << ": " << failure.what() << '\n';
        return 1;
    }
}

} // namespace command_line
