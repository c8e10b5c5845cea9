#pragma once

#include "support.hpp"

#include <neurite/base/file.hpp>

#include <filesystem>
#include <fstream>
#include <locale>
#include <random>
#include <string>

namespace test {

/// A folder that is removed with all in it.
class scratch {
public:
    scratch() { std::filesystem::create_directories(m_path); }
    scratch(const scratch&) = delete;
    scratch(scratch&&) = delete;
    scratch& operator=(const scratch&) = delete;
    scratch& operator=(scratch&&) = delete;
    ~scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(m_path, ignored);
    }

    std::filesystem::path operator/(const std::string& name) const { return m_path / name; }
    [[nodiscard]] std::ptrdiff_t files() const {
        return std::distance(std::filesystem::directory_iterator{m_path}, {});
    }

    [[nodiscard]] std::filesystem::path with(const std::string& name, const std::string& bytes) const {
        std::ofstream{m_path / name, std::ios::binary} << bytes;
        return m_path / name;
    }

private:
    std::filesystem::path m_path =
        std::filesystem::temp_directory_path() / nn::detail::text("neurite-", std::random_device{}());
};

inline std::string bytes_of(const std::filesystem::path& path) {
    return nn::detail::read_file(path, std::size_t{1} << 28U);
}

inline bool has(std::string_view all, std::string_view part) { return all.find(part) != std::string_view::npos; }

/// Makes the global locale one with a decimal comma and grouped digits, while it lives. C's locale follows if the
/// machine has a German one.
class comma_locale {
public:
    comma_locale() { static_cast<void>(std::setlocale(LC_ALL, "de_DE.UTF-8")); } // NOLINT(concurrency-mt-unsafe)
    comma_locale(const comma_locale&) = delete;
    comma_locale(comma_locale&&) = delete;
    comma_locale& operator=(const comma_locale&) = delete;
    comma_locale& operator=(comma_locale&&) = delete;
    ~comma_locale() { std::locale::global(m_before); }

private:
    struct marks : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
        [[nodiscard]] char do_thousands_sep() const override { return '.'; }
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };

    std::locale m_before = std::locale::global({std::locale::classic(), new marks});
};

} // namespace test
