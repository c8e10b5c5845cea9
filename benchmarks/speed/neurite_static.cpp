#include "neurite.hpp"

contest::entries<contest::real> contest::neurite_static(const problem<real>& task) {
    return {with_static_widths(task.widths, [&]<std::size_t... Widths>() {
        return enter_neurite("neurite", typename network_of<Widths...>::type{}, task);
    })};
}
