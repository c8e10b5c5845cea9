#pragma once

#include <neurite/base/random.hpp>
#include <neurite/train/options.hpp>

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

/// What `fit` may be told. Name them in this order, as C++ requires.
struct fit_options {
    /// Columns to leave out.
    std::vector<std::string> ignore{};
    /// Columns to use whatever they look like.
    std::vector<std::string> keep{};
    /// Takes a target of numbers as labels.
    bool classify = false;
    /// Gives one hidden layer of the fewest units that do as well.
    bool prune = false;
    /// Whether the rows are a series in time. If it is absent, that is judged from them.
    std::optional<bool> series{};
    neurite::seed seed{};
    /// Is told of each stage of the search as of an epoch. Returning false ends the search with the best so far.
    epoch_callback callback{};
    /// A column that says which rows belong together, and so are held out together.
    std::string groups{};
    /// A column of row weights.
    std::string weights{};
    /// Gives one hidden layer of this many units, taught by the full model. With `prune`, it is the most.
    std::optional<std::size_t> units{};
    /// Ends the search in time to give the best model so far after about this long.
    std::optional<std::chrono::duration<double>> time_limit{};
    /// Columns whose numbers are taken as they are: none is a code for missing, a slip, a category or a bound.
    std::vector<std::string> as_numbers{};
    /// Whether letter case tells labels apart. If it is absent, that is judged for each column.
    std::optional<bool> match_case{};
    /// Whether to look for a column of groups, if `groups` names none.
    bool find_groups = true;
    /// Columns of numbers or dates. As one rises and the others stay, no target falls, nor does the probability of the
    /// second of two classes.
    std::vector<std::string> increasing{};
    /// The same, where none rises.
    std::vector<std::string> decreasing{};

    static constexpr std::size_t max_inputs = 20'000;
    static constexpr std::size_t max_classes = 1000;
    /// The most rows times encoded inputs and outputs.
    static constexpr std::size_t max_cells = 500'000'000;
    static constexpr std::size_t max_units = 1024;
};

/// One name, or several in braces.
struct name_list {
    std::vector<std::string> names;

    // NOLINTBEGIN(google-explicit-constructor)
    /// One name.
    name_list(const char* name) : names{name} {}
    /// One name.
    name_list(std::string name) : names{std::move(name)} {}
    /// Several.
    name_list(std::initializer_list<std::string> all) : names{all} {}
    /// Several.
    name_list(std::vector<std::string> all) : names{std::move(all)} {}
    // NOLINTEND(google-explicit-constructor)
};

} // namespace neurite
