; Valid for LLVM 22, and awkward on purpose. define void @in_a_comment() {
source_filename = "define void @in_a_string() { ; }"
target datalayout = "e-i64:64"

%x = type { i32, <{ i8, ptr }> }
%ret = type [2 x %x]

@text = private constant [6 x i8] c"}\22;br\00", align 2
@targets = global [1 x ptr] [ptr blockaddress(@indirect, %1)]
@weak = extern_weak global %ret

declare noundef i32 @pure(ptr dereferenceable(8), ...) #0
declare i32 @personality(...)
declare void @act()

define i32 @implicit(i32, i32 %named, i32) {
  add i32 %0, %1 call void @act() call i32 (ptr, ...) @pure(ptr @text)
  br i1 true, label %5, label %7
  mul i32 %3, %4 br label %7
  %8 = phi i32 [ %6, %5 ],
               [ %named, %2 ]
  ret i32 %8
}

define i32 @gaps(i32 %3) {
10:
  %20 = add i32 %3, 1
  br label %30
30:
  %40 = add i32 %20, 1
  ret i32 %40
}

define void @"quoted \22name\22 é"(i1 %"a b") {
"br label %x":
  %x = alloca %x /* ret void } */
  %"a$b" = load %x, ptr %x
  %br = getelementptr %ret, ptr %x, i32 0 ; unreachable
  br i1 %"a b", label %"7", label %"\72et"
"7": br label %ret
ret: br label %-.e
-.e: unreachable
}

define void @switching(i8 %k) prefix { i8 } { i8 1 } {
top:
  switch i8 %k, label %other [ i8 1, label %top.1
    i8 2, label %other i8 3, label %top.1 ], !note !{!"ret: }"}
top.1:
  call void @act() memory(argmem: read)
  callbr void asm "br ret:", "!i"() to label %other [label %top.1]
other:
  ret void
}

define void @indirect(ptr %to) {
  indirectbr ptr %to, [label %2, label %1, label %2]
1:
  ret void
2:
  indirectbr ptr %to, []
}

define i32 @unwinding() personality ptr @personality {
entry:
  %r = invoke i32 @personality(i32 1) [ "deopt"(i32 2) ]
          to label %fine unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
fine:
  ret i32 %r
}

define void @windows() personality ptr @personality {
entry:
  invoke void @act() to label %done unwind label %dispatch
dispatch:
  %which = catchswitch within none [label %first, label %second] unwind label %cleanup
first:
  %a = catchpad within %which [ptr null, i32 u0x40]
  catchret from %a to label %done
second:
  %b = catchpad within %which []
  catchret from %b to label %done
cleanup:
  %c = cleanuppad within none []
  cleanupret from %c unwind to caller
done:
  ret void
}

define double @operands(ptr noundef align 8 %p, <2 x i8> %v) {
  %n = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !0, !noundef !{}
  %sum = add nuw nsw <2 x i8> %v, <i8 -1, i8 poison>
  %less = icmp samesign ult i32 %n, ptrtoint (ptr @text to i32)
  %call = tail call range(i32 0, 9) i32 (ptr, ...) @pure(ptr nonnull align 4 %p, i32 undef) cold #0
  %pair = cmpxchg weak ptr %p, i32 1, i32 %n acq_rel monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %most = atomicrmw umax ptr %p, i32 %old seq_cst
  fence release
  %real = fadd fast double 1.0e+00, 0x4000000000000000
  ret double %real
}

attributes #0 = { nounwind willreturn memory(argmem: read) "key"="}" }

!0 = !{i32 0, i32 10}
