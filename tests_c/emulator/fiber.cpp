// Switches stacks on x86-64, without the system call that swapcontext makes.
#include "emulator.h"

asm(R"(
    .text
    .globl switch_fiber
    .hidden switch_fiber
switch_fiber:
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    mov %rsp, (%rdi)
    mov (%rsi), %rsp
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret
)");

emulator::Fiber emulator::new_fiber(unsigned char *stack_top, void (*entry)()) {
    constexpr int SAVED_REGISTERS = 6;
    // As switch_fiber leaves it, under a null return address. The null frame pointer ends each call path.
    void **stack = reinterpret_cast<void **>(stack_top) - (SAVED_REGISTERS + 2);
    std::fill_n(stack, SAVED_REGISTERS + 2, nullptr);
    stack[SAVED_REGISTERS] = reinterpret_cast<void *>(entry);
    return {stack};
}
