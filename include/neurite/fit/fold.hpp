#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::fitting {

/// Rows to train on, and rows to judge on, counted from 0 among those of the dataset.
struct fold {
    std::vector<std::size_t> training;
    std::vector<std::size_t> held;
};

/// A way to hold rows out. No row is held out twice, and there are no folds if the rows are too few.
struct fold_plan {
    std::vector<fold> folds;
    /// How, and which new rows its errors are for. The summary has it in brackets.
    std::string method;
    /// Whether it holds out whole groups or later rows, and so gives an error that is listed first.
    bool cautious = false;
    /// Where it holds out later rows, the column that tells the time, if one does.
    std::string clock{};
};

} // namespace neurite::detail::fitting
