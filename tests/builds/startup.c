/* Starts a program on QEMU's Cortex-M4, and ends QEMU with a status of 0 only if main returned that. */

#include <stdint.h>

int main(void);
extern uint32_t data_start[], data_end[], data_image[], stack_limit[], stack_top[];

/* Arm's semihosting. */
enum { stop = 0x18, as_planned = 0x20026, by_a_fault = 0x20023 };

static void end(uint32_t reason) {
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(stop), "r"(reason) : "r0", "r1", "memory");
}

static void fault(void) { end(by_a_fault); }

static void reset(void) {
    *(volatile uint32_t*)0xe000ed88u |= 0xfu << 20; /* CPACR: let the floating-point unit be used. */
    __asm__ volatile("dsb\n isb");
    const uint32_t* from = data_image;
    for (volatile uint32_t* word = data_start; word < stack_limit; ++word) *word = word < data_end ? *from++ : 0;
    end(main() == 0 ? as_planned : by_a_fault);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t* stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
