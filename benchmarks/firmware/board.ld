/* What QEMU's microbit has. Its mps2-an386 has more at the same addresses. */
MEMORY {
    flash (rx) : ORIGIN = 0, LENGTH = 256K
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
    .bss : { *(.bss*) *(COMMON) . = ALIGN(4); } > ram
    data_image = LOADADDR(.data);
    stack_limit = .;
    stack_top = ORIGIN(ram) + LENGTH(ram);
}
