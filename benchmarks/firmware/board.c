/* Predicts each row of rows.h on a bare Cortex-M. For each it prints the bytes of stack that were used, and the bits of
   each output as a double. RAW is the type that m.h takes, and FIXED says that it is an integer. */

#include "m.h"

#include <stdint.h>
#include <string.h>

/* A number, or else a category. */
struct cell {
    double number;
    const char* category;
};

static const struct cell rows[][m_inputs] = {
#include "rows.h"
};

int step(const RAW* x, RAW* y);
extern uint32_t data_start[], data_end[], data_image[], stack_limit[], stack_top[];

/* Arm's semihosting, by which QEMU prints and exits. */
enum { write_text = 0x04, stop = 0x18, as_planned = 0x20026, by_a_fault = 0x20023 };

static void host(uint32_t operation, uint32_t argument) {
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

static void print(uint64_t bits, char end) {
    char text[18];
    for (int k = 15; k >= 0; --k, bits >>= 4) text[k] = "0123456789abcdef"[bits & 15];
    text[16] = end;
    text[17] = 0;
    host(write_text, (uint32_t)text);
}

/* Paints the free stack, calls step, and looks how much paint is gone. The trace is counted between these calls. */
__attribute__((noinline, noclone)) static uint32_t measured_step(const RAW* x, RAW* y) {
    const uint32_t paint = 0xa5c3a5c3u;
    volatile uint32_t *top, *word;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = stack_limit; word < top; ++word) *word = paint;
    if (!step(x, y)) host(stop, by_a_fault);
    for (word = stack_limit; word < top && *word == paint;) ++word;
    return (uint32_t)(top - word) * sizeof *word;
}

__attribute__((noinline)) static void predict_row(const struct cell* row) {
    double raw[m_inputs], result[m_outputs];
    RAW x[m_inputs], y[m_outputs];
    for (int k = 0; k < m_inputs; ++k) raw[k] = row[k].category ? (double)m_code(k, row[k].category) : row[k].number;
#ifdef FIXED
    if (!m_quantise(raw, x)) host(stop, by_a_fault);
    print(measured_step(x, y), ' ');
    m_dequantise(y, result);
#else
    for (int k = 0; k < m_inputs; ++k) x[k] = (RAW)raw[k];
    print(measured_step(x, y), ' ');
    for (int j = 0; j < m_outputs; ++j) result[j] = (double)y[j];
#endif
    for (int j = 0; j < m_outputs; ++j) {
        uint64_t bits;
        memcpy(&bits, &result[j], sizeof bits);
        print(bits, j + 1 < m_outputs ? ' ' : '\n');
    }
}

static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t*)0xe000ed88u |= 0xfu << 20; /* CPACR: let the floating-point unit be used. */
    __asm__ volatile("dsb\n isb");
#endif
    memcpy(data_start, data_image, (size_t)(data_end - data_start) * sizeof *data_start);
    for (size_t row = 0; row < sizeof rows / sizeof *rows; ++row) predict_row(rows[row]);
    host(stop, as_planned);
}

static void fault(void) { host(stop, by_a_fault); }

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t* stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
