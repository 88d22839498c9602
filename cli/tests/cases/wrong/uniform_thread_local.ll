; command: analyze {} --show uniformity
; Rule: threadlocal.address and thread.pointer are per-thread by definition.
; Right: %t and %f are divergent, as opt-22 says.
; must-keep: divergent values: %t, %f
target triple = "nvptx64-nvidia-cuda"
@tls = thread_local addrspace(1) global i32 0
define ptx_kernel void @k() {
 %t = call ptr addrspace(1) @llvm.threadlocal.address.p1(ptr addrspace(1) @tls)
 %c = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
 %f = call ptr @llvm.thread.pointer.p0()
 ret void
}
