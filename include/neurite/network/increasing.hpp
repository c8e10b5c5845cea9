#pragma once

// Monotonic networks (Archer and Wang 1993; Sill 1997), and the proof of their direction from their type.

#include <neurite/base/extent.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/dense_sample.hpp>
#include <neurite/kernel/dense_tile.hpp>
#include <neurite/kernel/weight_form.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/wiring.hpp>

#include <cmath>
#include <cstddef>

namespace neurite {

/// Units that each compute f(|w| · x + b). It takes the magnitudes of its weights, so whatever sets them, none acts as
/// a negative one. Training also leaves them stored so.
template <std::size_t Units, activation_argument Activation = act::linear>
struct increasing {
    static_assert(Units > 0, "neurite: give the layer at least one unit, or nn::dynamic");

    using activation = typename detail::checked_activation<Activation>::type;
    static constexpr std::size_t units = Units;
    static constexpr bool biased = true;
    static constexpr const char* name = "increasing";
    /// One for each input.
    static constexpr std::size_t weights_per_unit(std::size_t inputs) { return inputs; }

    /// @private
    static constexpr kernel::weight_form form = kernel::weight_form::magnitude;
    /// @private
    template <pack V, detail::extent In, detail::extent Out>
    using tile_kernel = kernel::dense_tile<V, In, Out, biased, form>;
    /// @private
    template <pack V, detail::extent In, detail::extent Out>
    using sample_kernel = kernel::dense_sample<V, In, Out, biased, form>;

    /// Nguyen and Widrow's weights, made smaller by √inputs since terms of one sign do not cancel.
    template <scalar T>
    static void initialise(blank_layer<T> layer, generator& random) {
        init::nguyen_widrow{}(layer, random);
        for (T& weight : layer.weights) {
            weight = weight / static_cast<T>(std::sqrt(static_cast<double>(layer.inputs)));
        }
    }
};

namespace detail {

/// What the type says of a value as one input rises. A sum has the greatest of its terms'.
enum class trend : unsigned char { level, rising, unknown };

constexpr trend sum_of(trend a, trend b) { return a < b ? b : a; }

template <class Architecture, std::size_t Level>
constexpr trend trend_of(std::size_t input, std::size_t first, std::size_t end);

/// Of any unit of layer I, before a skip is added.
template <class Architecture, std::size_t I>
constexpr trend layer_trend(std::size_t input) {
    using L = typename Architecture::template layer_at<I>;
    const trend below = trend_of<Architecture, Architecture::wires.sources[I]>(input, 0, dynamic);
    const bool keeps_order = increasing_layer<L> && is_increasing<typename L::activation>;
    return below == trend::level || keeps_order ? below : trend::unknown;
}

/// Of the sum of a level's values from `first` to before `end`.
template <class Architecture, std::size_t Level>
constexpr trend trend_of(std::size_t input, std::size_t first, std::size_t end) {
    trend found = trend::level;
    if constexpr (Level == 0) {
        found = first <= input && input < end ? trend::rising : trend::level;
    } else if constexpr (!Architecture::wires.is_junction(Level)) {
        found = layer_trend<Architecture, Level - 1>(input);
    }
    Architecture::template for_each_link_to<Level>([&](auto k) {
        constexpr link each = Architecture::wires.links[k];
        constexpr std::size_t place = each.adds ? 0 : Architecture::wires.placed(Architecture::level_widths, Level, k);
        constexpr std::size_t count = each.count == dynamic ? Architecture::level_widths[each.from] : each.count;
        // Behind a dynamic width it is not known where these values lie, so all of them count.
        const std::size_t from = place != dynamic && first > place ? first - place : 0;
        const std::size_t past = place == dynamic || end == dynamic ? dynamic : (end > place ? end - place : 0);
        const std::size_t to = past < count ? past : count;
        if (from < to) {
            found = sum_of(found, trend_of<Architecture, each.from>(input, each.first + from, each.first + to));
        }
    });
    return found;
}

} // namespace detail

/// Whether a network's type proves that, as this input rises and the others stay, some outputs may rise and none can
/// fall. With an `Output`, it is asked of that one alone. `Net` is a `network` or a `frozen`.
template <class Net, std::size_t Input, std::size_t Output = dynamic>
concept increases_with =
    Input < Net::architecture::declared[0] && (Output == dynamic || Output < Net::architecture::declared_outputs) &&
    detail::trend_of<typename Net::architecture, Net::architecture::output_level>(
        Input, Output == dynamic ? 0 : Output, Output == dynamic ? dynamic : Output + 1) == detail::trend::rising;

} // namespace neurite
