; command: explain {} uniform %last
; Rule: a phi of undef, itself and a value from inside its own cycle keeps an older iteration's value in the
; threads that take the self edge.
; Right: %last may differ between threads. Run alone under lli, threads 0 to 3 store 0, 1, 2 and 3.
; must-keep: may differ between threads
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %last = phi i32 [ undef, %entry ], [ %last, %skip ], [ %trip, %take ]
  %i = phi i32 [ 0, %entry ], [ %next, %skip ], [ %next, %take ]
  %trip = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %next = add i32 %trip, 1
  %done = icmp eq i32 %trip, 4
  br i1 %done, label %exit, label %body
body:
  %c = icmp ule i32 %trip, %tid
  br i1 %c, label %take, label %skip
take:
  br label %head
skip:
  br label %head
exit:
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %last, ptr addrspace(1) %p
  ret void
}
