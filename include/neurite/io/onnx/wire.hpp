#pragma once

// Reading protocol buffers. protozero only asserts that a field has the wire type that it is read as, so these check.

#include <neurite/base/error.hpp>
#include <neurite/io/onnx/schema.hpp>

#if __has_include(<protozero/pbf_message.hpp>)
#include <protozero/exception.hpp>
#include <protozero/pbf_message.hpp>
#else
#include "neurite: this header needs protozero, so install libprotozero-dev"
#endif

#include <cstdint>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

inline constexpr std::string_view damaged = "this is not an ONNX file, or it is damaged";

/// The fields of one message, in the order of the file.
template <class Field>
class field_reader {
public:
    explicit field_reader(std::string_view bytes) : m_fields{bytes.data(), bytes.size()} {}

    /// Moves to the next field of a number, and says whether there is one.
    bool next(Field wanted) { return m_fields.next(wanted); }

    std::string_view bytes() {
        require(has_length(), damaged);
        const protozero::data_view view = m_fields.get_view();
        return {view.data(), view.size()};
    }

    std::int64_t integer() {
        require(m_fields.wire_type() == protozero::pbf_wire_type::varint, damaged);
        return m_fields.get_int64();
    }

    /// Appends one number, or a packed list of them.
    void append(integers& to) {
        if (has_length()) {
            append_all(m_fields.get_packed_int64(), to);
        } else {
            to.push_back(integer());
        }
    }
    void append(std::vector<float>& to) {
        if (has_length()) {
            append_all(m_fields.get_packed_float(), to);
        } else {
            require(m_fields.wire_type() == protozero::pbf_wire_type::fixed32, damaged);
            to.push_back(m_fields.get_float());
        }
    }
    void append(std::vector<double>& to) {
        if (has_length()) {
            append_all(m_fields.get_packed_double(), to);
        } else {
            require(m_fields.wire_type() == protozero::pbf_wire_type::fixed64, damaged);
            to.push_back(m_fields.get_double());
        }
    }
    void append(std::vector<std::string_view>& to) { to.push_back(bytes()); }

private:
    [[nodiscard]] bool has_length() const { return m_fields.wire_type() == protozero::pbf_wire_type::length_delimited; }

    static void append_all(const auto& packed, auto& to) {
        for (const auto each : packed) {
            to.push_back(each);
        }
    }

    protozero::pbf_message<Field> m_fields;
};

/// All values of a repeated field.
template <class Value = std::string_view, class Field>
std::vector<Value> repeated(std::string_view message, Field field) {
    std::vector<Value> all;
    try {
        for (field_reader<Field> fields{message}; fields.next(field);) {
            fields.append(all);
        }
    } catch (const protozero::exception&) {
        fail(damaged);
    }
    return all;
}

/// The value of a single field: the last that is given, or else zero or empty.
template <class Value = std::string_view, class Field>
Value single(std::string_view message, Field field) {
    const std::vector<Value> all = repeated<Value>(message, field);
    return all.empty() ? Value{} : all.back();
}

/// The value of a key among entries that are pairs of strings, or else empty.
inline std::string_view value_of(const std::vector<std::string_view>& entries, std::string_view key) {
    for (const std::string_view entry : entries) {
        if (single(entry, entry_field::key) == key) {
            return single(entry, entry_field::value);
        }
    }
    return {};
}

} // namespace neurite::detail::onnx
