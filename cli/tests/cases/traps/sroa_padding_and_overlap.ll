; passes: optimize
; A slot's declared type says nothing of its bytes: copies carry the padding of { i1, i32 } and all 8 bits of the i1's byte.
; And a memmove inside one slot reads all its slices before it writes any.
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @through(i64 %x) noinline {
  %in = alloca i64
  %mid = alloca { i1, i32 }, align 8
  %out = alloca i64
  store i64 %x, ptr %in
  call void @llvm.memcpy.p0.p0.i64(ptr %mid, ptr %in, i64 8, i1 false)
  %field = getelementptr { i1, i32 }, ptr %mid, i32 0, i32 1
  store i32 9, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %mid, i64 8, i1 false)
  %v = load i32, ptr %out
  ret i32 %v
}
define i32 @slide(i8 %a, i8 %b, i8 %c) noinline {
  %s = alloca [4 x i8], align 4
  %s1 = getelementptr i8, ptr %s, i64 1
  %s2 = getelementptr i8, ptr %s, i64 2
  %s3 = getelementptr i8, ptr %s, i64 3
  store i8 %a, ptr %s
  store i8 %b, ptr %s1
  store i8 %c, ptr %s2
  store i8 0, ptr %s3
  call void @llvm.memmove.p0.p0.i64(ptr %s1, ptr %s, i64 3, i1 false)
  %middle = load i16, ptr %s1, align 1
  %top = load i8, ptr %s3
  %m = zext i16 %middle to i32
  %t = zext i8 %top to i32
  %high = shl i32 %t, 16
  %r = or i32 %high, %m
  ret i32 %r
}
define i32 @main() {
  %got0 = call i32 @through(i64 305419902)
  %bad0 = icmp ne i32 %got0, 305419902
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 @slide(i8 1, i8 2, i8 3)
  %bad1 = icmp ne i32 %got1, 197121
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  ret i32 %all1
}
