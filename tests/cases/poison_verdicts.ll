; Each value's name is its verdict: w = well defined, p = may be poison, u = may be undef,
; s = speculatable. What follows a dot only tells the names apart.
target datalayout = "e-p:64:64-i64:64"

%pair = type { i8, i64 }
@table = global [4 x %pair] zeroinitializer, align 8
@weak = extern_weak global i32, align 4
@open = external global [0 x i32], align 4

declare i32 @anything(i32)
declare noundef i32 @strict(i32 noundef) nounwind willreturn
declare i32 @total(i32) speculatable nounwind willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i64 @llvm.readcyclecounter()

define void @flags(i32 noundef %x, float noundef %f, ptr noundef %p) {
  %ws.add = add i32 %x, 1
  %ps.nsw = add nsw i32 %x, 1
  %ps.nuw = trunc nuw i32 %x to i8
  %ps.exact = lshr exact i32 %x, 1
  %ws.step = getelementptr i8, ptr %p, i64 4
  %ps.inbounds = getelementptr inbounds i8, ptr %p, i64 4
  %ps.nusw = getelementptr nusw i8, ptr %p, i64 4
  %ps.disjoint = or disjoint i32 %x, 1
  %ps.nneg = zext nneg i32 %x to i64
  %ps.samesign = icmp samesign ult i32 %x, 1
  %ps.nnan = fadd nnan float %f, %f
  %ps.ninf = fneg ninf float %f
  %ps.fast = fmul fast float %f, %f
  %ws.nsz = fadd nsz float %f, %f
  %ps.convert = fptosi float %f to i32
  ret void
}

define void @constants(i8 noundef %x, <2 x i8> noundef %v) {
  %us.undef = add i8 %x, undef
  %ps.poison = add i8 %x, poison
  %us.lane = add <2 x i8> %v, <i8 1, i8 undef>
  %pus.both = select i1 true, i8 %us.undef, i8 %ps.poison
  %ws.freeze = freeze i8 %pus.both
  %ws.shift = shl i8 %x, 7
  %ps.wide = shl i8 %x, 8
  %ps.variable = shl i8 1, %x
  %ws.shifts = lshr <2 x i8> %v, <i8 1, i8 7>
  %ps.shifts = lshr <2 x i8> %v, <i8 1, i8 -1>
  %ws.unsigned = udiv i8 %x, -1
  %ws.signed = sdiv i8 %x, 3
  %w.overflows = sdiv i8 %x, 255
  %w.zero = urem i8 %x, 0
  %w.variable = udiv i8 1, %x
  %ws.splat = udiv <2 x i8> %v, splat (i8 3)
  %w.lanes = udiv <2 x i8> %v, <i8 3, i8 0>
  %ws.extract = extractelement <2 x i8> %v, i32 1
  %ps.extract = extractelement <2 x i8> %v, i32 2
  %ps.insert = insertelement <2 x i8> %v, i8 0, i8 %x
  %ws.shuffle = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 3, i32 0>
  %ps.shuffle = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 3, i32 poison>
  ret void
}

define void @loads(ptr %p, ptr align 4 dereferenceable(8) %q) {
  %w.slot = alloca %pair, align 8
  %ws.field = getelementptr inbounds %pair, ptr %w.slot, i64 0, i32 1
  %pus.field = load i64, ptr %ws.field, align 8
  %ws.end = getelementptr inbounds i8, ptr %w.slot, i64 16
  %pu.end = load i8, ptr %ws.end, align 1
  %ps.past = getelementptr inbounds i8, ptr %w.slot, i64 17
  %ps.before = getelementptr inbounds i8, ptr %w.slot, i8 255
  %pus.global = load i64, ptr getelementptr inbounds (%pair, ptr @table, i64 3, i32 1), align 8
  %pu.past = load i64, ptr getelementptr (i8, ptr @table, i64 60), align 4
  %pus.last = load i64, ptr getelementptr inbounds nuw (i8, ptr @table, i64 56), align 8
  %pu.beyond = load i8, ptr getelementptr inbounds nuw (i8, ptr @table, i64 64), align 1
  %pu.misaligned = load i64, ptr getelementptr (i8, ptr @table, i64 4), align 8
  %pu.weak = load i32, ptr @weak, align 4
  %pu.open = load i32, ptr @open, align 4
  %pus.argument = load i64, ptr %q, align 4
  %pu.aligned = load i64, ptr %q, align 8
  %pu.volatile = load volatile i32, ptr %q, align 4
  %pu.unknown = load i32, ptr %p, align 4
  %w.noundef = load i32, ptr %p, align 4, !noundef !0
  ret void
}

define void @sanitized() sanitize_address {
  %pu.global = load i8, ptr @table, align 1
  ret void
}

define void @calls(i32 noundef %x) {
  %pu.anything = call i32 @anything(i32 %x)
  %w.site = call noundef i32 @anything(i32 %x)
  %w.callee = call i32 @strict(i32 %x)
  %pus.total = call i32 @total(i32 %x)
  %pu.mistyped = call i32 @total(i64 0)
  %ws.max = call i32 @llvm.smax.i32(i32 %x, i32 1)
  %ps.range = call range(i32 0, 9) i32 @llvm.smax.i32(i32 %x, i32 1)
  %w.promised = call noundef i32 @llvm.smax.i32(i32 %x, i32 1)
  %ws.count = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %ps.count = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  %pu.unknown = call i64 @llvm.readcyclecounter()
  %pu.assembly = call i32 asm "", "=r"()
  ret void
}

define noundef i32 @later_uses(i32 %x, i32 %y, i32 %z, ptr %p, i1 %c) {
entry:
  %us.divisor = add nsw i32 %x, 1
  %ws.passed = add nsw i32 %y, 2
  %pus.arm = add nsw i32 %z, 3
  %pus.late = add nsw i32 %z, 5
  %pus.guarded = add nsw i32 %z, 6
  %w.strict = call i32 @strict(i32 %ws.passed)
  %u.quotient = udiv i32 1, %us.divisor
  br i1 %c, label %then, label %join
then:
  %w.guarded = call i32 @strict(i32 %pus.guarded)
  br label %join
join:
  %ws.address = getelementptr inbounds i8, ptr %p, i32 0
  store i32 0, ptr %ws.address
  %ws.chosen = select i1 %c, i32 %pus.arm, i32 0
  %w.chosen = call i32 @strict(i32 %ws.chosen)
  %pu.exits = call i32 @anything(i32 0)
  %ws.returned = add nsw i32 %pus.late, 1
  ret i32 %ws.returned
}

define void @phis(i1 noundef %c) {
entry:
  br label %loop
loop:
  %w.count = phi i32 [ 0, %entry ], [ %ws.next, %loop ]
  %p.count = phi i32 [ 0, %entry ], [ %ps.next, %loop ]
  %u.count = phi i32 [ undef, %entry ], [ %us.next, %loop ]
  %ws.next = add i32 %w.count, 1
  %ps.next = add nuw i32 %p.count, 1
  %us.next = add i32 %u.count, 1
  br i1 %c, label %loop, label %out
out:
  ret void
}

!0 = !{}
