; command: analyze {} --show uniformity
; Rule: permlane64, set.inactive and ds.add.gs.reg.rtn differ between lanes, though LLVM 22 does not list them.
; ds.permute with one address fills one lane only, and flat.load.monitor reads through a flat pointer.
; Right: all five are divergent.
; must-keep: divergent values: %p64, %si, %gs, %perm, %mon
target triple = "amdgcn-amd-amdpal"
define amdgpu_kernel void @k(i32 %u, ptr %flat) {
  %p64 = call i32 @llvm.amdgcn.permlane64.i32(i32 %u)
  %si = call i32 @llvm.amdgcn.set.inactive.i32(i32 1, i32 0)
  %gs = call i32 @llvm.amdgcn.ds.add.gs.reg.rtn.i32(i32 1, i32 0)
  %perm = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 7)
  %mon = call i32 @llvm.amdgcn.flat.load.monitor.b32.i32(ptr %flat, i32 0)
  ret void
}
