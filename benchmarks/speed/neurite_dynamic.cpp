#include "neurite.hpp"

contest::entries<contest::real> contest::neurite_dynamic(const problem<real>& task) {
    constexpr std::size_t any = nn::dynamic;
    const auto& w = task.widths;
    if (w.size() == 3) {
        return {enter_neurite("dynamic", network_of<any, any, any>::type{nn::widths{w[0], w[1], w[2]}}, task)};
    }
    return {enter_neurite("dynamic", network_of<any, any, any, any>::type{nn::widths{w[0], w[1], w[2], w[3]}}, task)};
}
