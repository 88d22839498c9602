; command: explain {} uniform %ticket --divergent %tid
; Rule: each thread gets its own result from an atomic add, whatever the target.
; Right: %ticket may differ between threads.
; must-not: ticket is uniform
target triple = "spirv64-unknown-unknown"
declare spir_func i64 @_Z12get_local_idj(i32)
define spir_kernel void @k(ptr addrspace(1) %counter) {
entry:
  %tid = call spir_func i64 @_Z12get_local_idj(i32 0)
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %c = icmp eq i64 %tid, 0
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  ret void
}
