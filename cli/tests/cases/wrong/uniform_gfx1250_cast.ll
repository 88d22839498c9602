; command: analyze {} --show uniformity
; Rule: where scratch is globally addressable, a private-to-flat cast holds the lane's number.
; Right: both casts are divergent, as opt-22 says.
; must-keep: divergent values: %cast, %cast2
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @k() #0 {
  %slot = alloca i32, addrspace(5)
  %cast = addrspacecast ptr addrspace(5) %slot to ptr
  %cast2 = call ptr @llvm.amdgcn.addrspacecast.nonnull.p0.p5(ptr addrspace(5) %slot)
  ret void
}
attributes #0 = { "target-cpu"="gfx1250" }
