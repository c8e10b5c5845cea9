#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>

#include <array>
#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// Why training ended. Where several reasons hold, it is the first in this list.
enum class stop : unsigned char {
    diverged,   ///< the loss blew up or is not a number
    goal,       ///< the loss reached the goal
    converged,  ///< the gradient is at its least, or the trainer can do no better
    validation, ///< the validation loss stopped falling
    epochs,     ///< the limit of epochs was reached
    time,       ///< the time limit has passed
    callback,   ///< the callback returned false
    unscaled,   ///< in place of `converged`, where nothing was learned from data that are far from a size of 1
};

/// The reason in a word or a few.
constexpr std::string_view to_string(stop reason) {
    constexpr std::array<std::string_view, 8> names{"diverged", "goal", "converged", "validation",
                                                    "epochs",   "time", "callback",  "unscaled: scale the data"};
    return names.at(static_cast<std::size_t>(reason));
}

/// What a run of training did.
struct report {
    stop reason = stop::epochs;
    std::size_t epochs = 0;
    /// The training loss of the weights that were kept, without the weight decay's penalty.
    double loss = 0;
    std::optional<double> validation_loss;
    /// The epoch after which those weights were reached; 0 if they are the starting ones.
    std::size_t best_epoch = 0;
    /// The loss at the start, and then after each epoch.
    std::vector<double> history;
    std::vector<double> validation_history;
    double seconds = 0;
    /// After training on equations, the mean of each one's squared residuals, without its weight.
    std::vector<double> equation_losses;
};

inline namespace NEURITE_TARGET {

/// Prints the reason.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, stop reason) {
    return out << to_string(reason);
}

/// Prints one line, as in `52 epochs in 0.0031 s (goal): loss 8.643e-05`.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const report& done) {
    std::string line =
        detail::text(done.epochs, done.epochs == 1 ? " epoch in " : " epochs in ", detail::digits(done.seconds, 2),
                     " s (", to_string(done.reason), "): loss ", detail::digits(done.loss));
    if (done.validation_loss) {
        line += ", validation loss " + detail::digits(*done.validation_loss);
    }
    if (done.best_epoch != done.epochs) {
        line += detail::text(", from epoch ", done.best_epoch);
    }
    return out << line;
}

} // namespace NEURITE_TARGET

/// What a callback is told after each epoch.
struct progress {
    std::size_t epoch = 0;
    std::size_t epoch_limit = 0;
    double loss = 0;
    std::optional<double> validation_loss;
    double seconds = 0;
    /// Set if this epoch is the last.
    std::optional<stop> reason;
};

} // namespace neurite
