//! What each adapter takes for a source. In these texts, just the values named `%d..` diverge.

use meetpoint::uniformity::Uniformity;

fn check_ir(text: &str) {
    let module = meetpoint_llvm::Module::parse(text).unwrap();
    for function in module.functions().map(|function| function.parse().unwrap()) {
        let found = Uniformity::new(&function);
        for (value, name) in function.values().map(|value| (value, function.value_name(value))) {
            assert_eq!(
                found.is_divergent(value),
                name.starts_with("%d"),
                "{name} in {}",
                function.name()
            );
        }
    }
}

#[test]
fn amdgpu() {
    check_ir(
        r#"target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @kernel(ptr %flat, ptr addrspace(5) %stack, ptr addrspace(1) %global) {
          %d0 = load i32, ptr %flat
          %d1 = load i32, ptr addrspace(5) %stack
          %shared = load i32, ptr addrspace(1) %global
          %d2 = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
          %d3 = call i32 @unknown()
          %d4 = call i32 @llvm.amdgcn.not.yet.invented()
          %d5 = call i32 @llvm.amdgcn.workitem.id.y()
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %d0)
          %least = call i32 @llvm.smin.i32(i32 %first, i32 %group)
          %d6 = call i32 @llvm.smin.i32(i32 %first, i32 %d0)
          %d7 = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %flat, <2 x i1> splat (i1 true), <2 x i32> poison)
          %d8 = call { i32, i32 } asm "", "=v,=&s,v"(i32 %d0)
          %d9 = extractvalue { i32, i32 } %d8, 0
          %scalar = extractvalue { i32, i32 } %d8, 1
          %d10 = call { i1, i64 } @llvm.amdgcn.if.i64(i1 true)
          %mask = extractvalue { i1, i64 } %d10, 1
          %d11 = call i1 asm "", "=s"()
          %d12 = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 7)
          %d13 = call i32 @llvm.amdgcn.flat.load.monitor.b32.i32(ptr %flat, i32 0)
          %d14 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> zeroinitializer, i32 0, i32 0, i32 0)
          %d15 = load i32, ptr addrspace(77) null
          %sine = call float @llvm.amdgcn.sin.f32(float 1.0)
          ret void
        }
        define amdgpu_ps void @shader(i32 inreg %scalar, i32 %d) { ret void }
        define void @callee(i32 inreg %scalar, i32 %d) { ret void }
        define void @alone(i32 %x) "amdgpu-flat-work-group-size"="1,1" { ret void }
        define void @also_alone(i32 %x) !reqd_work_group_size !0 { ret void }
        !0 = !{i32 1, i32 1, i32 1}"#,
    );
}

#[test]
fn nvptx() {
    check_ir(
        r#"target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @kernel(ptr %generic, ptr addrspace(1) %global) {
          %d0 = load i32, ptr %generic
          %shared = load i32, ptr addrspace(1) %global
          %d1 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
          %size = call i32 @llvm.abs.i32(i32 %block, i1 false)
          %d2 = call i32 asm "", "=r"()
          ret void
        }
        define void @older(i32 %x) { ret void }
        define void @device(i32 inreg %d) { ret void }
        !nvvm.annotations = !{!0, !1}
        !0 = !{ptr @older, !"kernel", i32 1}
        !1 = !{ptr @device, !"maxntidx", i32 1}"#,
    );
}

#[test]
fn the_convention_names_the_target_only_without_a_triple() {
    check_ir("define amdgpu_ps void @shader(i32 %d) { ret void }");
    check_ir("target triple = \"x86_64\"\ndefine amdgpu_ps void @f(i32 inreg %d) { ret void }");
}

#[test]
fn a_target_that_we_do_not_know() {
    for triple in ["spirv64-unknown-unknown", "dxil-pc-shadermodel6.3-library", "x86_64", ""] {
        check_ir(&format!(
            r#"target triple = "{triple}"
            define spir_kernel void @kernel(ptr addrspace(1) %global, i32 %n) {{
              %d0 = load i32, ptr addrspace(1) %global
              %d1 = atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
              %d2 = call i32 @get_local_id(i32 0)
              %d3 = call i32 @llvm.spv.thread.id.i32(i32 0)
              %d4 = alloca i32
              %d5 = call ptr @llvm.frameaddress.p0(i32 0)
              %least = call i32 @llvm.smin.i32(i32 %n, i32 1)
              ret void
            }}
            define void @callee(i32 %d) {{ ret void }}"#
        ));
    }
}

#[test]
fn constants_that_hold_a_threads_own_address() {
    check_ir(
        r#"target triple = "amdgcn-amd-amdhsa"
        @own = thread_local(localexec) addrspace(1) global i32 0
        @common = addrspace(1) global i32 0
        define amdgpu_kernel void @kernel() {
        entry:
          %shared = load i32, ptr addrspace(1) @common
          %d0 = load i32, ptr addrspace(1) @own
          %d1 = load i32, ptr addrspace(1) @undeclared
          %d2 = add i64 1, ptrtoint (ptr addrspace(1) @own to i64)
          %d3 = ptrtoint ptr addrspacecast (ptr addrspace(5) null to ptr) to i64
          %d4 = load atomic i32, ptr addrspace(1) @common monotonic, align 4
          br i1 trunc (i64 ptrtoint (ptr addrspace(1) @own to i64) to i1), label %then, label %end
        then:
          br label %end
        end:
          %d5 = phi i32 [ 0, %entry ], [ 1, %then ]
          %d6 = phi ptr addrspace(1) [ @own, %entry ], [ @own, %then ]
          ret void
        }"#,
    );
}

#[test]
fn the_flat_address_of_a_stack_is_uniform_only_on_older_processors() {
    for (attributes, name) in [
        (r#""target-cpu"="gfx900""#, "%same"),
        (r#""target-cpu"="gfx1201""#, "%same"),
        (r#""target-cpu"="gfx1250""#, "%d"),
        (r#""target-cpu"="gfx900" "target-features"="+globally-addressable-scratch""#, "%d"),
        ("", "%d"),
    ] {
        check_ir(&format!(
            "define amdgpu_kernel void @kernel(ptr addrspace(1) %global) {attributes} {{
              %slot = alloca i32, addrspace(5)
              {name} = addrspacecast ptr addrspace(5) %slot to ptr
              %flat = addrspacecast ptr addrspace(1) %global to ptr
              ret void
            }}"
        ));
    }
}

#[test]
fn a_phi_after_two_exits_diverges() {
    let text = include_str!("../../cases/uniformity_two_exits.ll");
    check_ir(
        &text
            .replace("%lane", "%d0")
            .replace("%found", "%d1")
            .replace("%r", "%d2")
            .replace("%done", "%end")
            .replace("done:", "end:"),
    );
}

#[test]
fn generic_mir() {
    check_mir(
        "---
name: f
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %d0:_(s32) = COPY $vgpr0
    %global:_(p1) = COPY $sgpr0_sgpr1
    %stack:_(p5) = COPY $sgpr2
    %shared:_(s32) = G_LOAD %global(p1) :: (load (s32), addrspace 1)
    %d1:_(s32) = G_LOAD %stack(p5) :: (load (s32), addrspace 5)
    %d2:_(s32) = G_ATOMICRMW_ADD %global(p1), %shared :: (load store monotonic (s32), addrspace 1)
    %d3:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)
    %first:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %d0(s32)
    %d4:_(s1) = G_ICMP intpred(eq), %d0(s32), %first
    %d5:_(s1), %mask:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %d4(s1)
    %d6:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %d8:_(s1) = G_AMDGPU_WHOLE_WAVE_FUNC_SETUP
    %d9:_(s32) = G_NOT_YET_INVENTED %shared
    %d10:_(s32) = G_INTRINSIC_NOT_YET_INVENTED %shared
    %d11:_(p0) = G_ADDRSPACE_CAST %stack(p5)
    %flat:_(p0) = G_ADDRSPACE_CAST %global(p1)
    %d12:_(s32) = G_LOAD %global(p1) :: (load monotonic (s32), addrspace 1)
    %d13:_(s1) = COPY %first(s32)
    %whole:_(s32) = G_INTRINSIC_TRUNC %shared
    G_BRCOND %d4(s1), %bb.1
    G_BR %bb.2
  bb.1:
    successors: %bb.2
  bb.2:
    %d7:_(s32) = G_PHI %first(s32), %bb.0, %shared(s32), %bb.1
    %same:_(s32) = G_PHI %first(s32), %bb.0, %first(s32), %bb.1
    S_ENDPGM 0
...",
    );
}

/// The threads that skip keep an older iteration's value, though the phi has only one other input.
#[test]
fn a_phi_of_undef_and_itself_in_mir() {
    let text = "---
name: f
body: |
  bb.0:
    successors: %bb.1
    %open:_(s32) = G_IMPLICIT_DEF
    %one:_(s32) = G_CONSTANT i32 1
    %thread:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)
    G_BR %bb.1
  bb.1:
    successors: %bb.2, %bb.4
    %kept:_(s32) = G_PHI %open(s32), %bb.0, %kept(s32), %bb.2, %trip(s32), %bb.3
    %marked:_(s32) = G_PHI undef %none:_(s32), %bb.0, %marked(s32), %bb.2, %trip(s32), %bb.3
    %known:_(s32) = G_PHI %one(s32), %bb.0, %known(s32), %bb.2, %one(s32), %bb.3
    %count:_(s32) = G_PHI %one(s32), %bb.0, %next(s32), %bb.2, %next(s32), %bb.3
    %trip:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %count(s32)
    %next:_(s32) = G_ADD %trip, %one
    %done:_(s1) = G_ICMP intpred(eq), %trip(s32), %one
    G_BRCOND %done(s1), %bb.4
    G_BR %bb.2
  bb.2:
    successors: %bb.1, %bb.3
    %takes:_(s1) = G_ICMP intpred(ule), %trip(s32), %thread
    G_BRCOND %takes(s1), %bb.3
    G_BR %bb.1
  bb.3:
    successors: %bb.1
    G_BR %bb.1
  bb.4:
    S_ENDPGM 0
...";
    let module = meetpoint_mir::Module::parse(text).unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    let found = Uniformity::new(&function);
    let is_divergent = |name| {
        found.is_divergent(function.values().find(|&it| function.value_name(it) == name).unwrap())
    };
    assert_eq!(["%kept", "%marked", "%known"].map(is_divergent), [true, true, false]);
}

#[test]
fn generic_mir_of_another_target() {
    check_mir(
        "---
name: f
body: |
  bb.0:
    %d0:_(s64) = COPY $x0
    %one:_(s64) = G_CONSTANT i64 1
    %address:_(p1) = G_INTTOPTR %one(s64)
    %d1:_(s64) = G_LOAD %address(p1) :: (load (s64), addrspace 1)
    %d2:_(s64) = G_ATOMICRMW_ADD %address(p1), %one :: (load store monotonic (s64), addrspace 1)
    %d3:_(p0) = G_FRAME_INDEX %stack.0
    %d4:_(p0) = G_GLOBAL_VALUE @perhaps_thread_local
    RET_ReallyLR
...",
    );
}

#[test]
fn cranelift() {
    // Here the values from `v10` on diverge.
    let text = "function %f(i64) system_v {
        ss0 = explicit_slot 8
        sig0 = () -> i64 system_v
        fn0 = %g sig0
    block0(v10: i64):
        v0 = iconst.i64 8
        v1 = iadd v0, v0
        v11 = load.i64 v0
        v12 = atomic_rmw.i64 add v0, v1
        v13 = stack_addr.i64 ss0
        v14 = call fn0()
        try_call fn0(), sig0, block1(ret0, v0), [ default: block2 ]
    block1(v15: i64, v2: i64):
        jump block3(v0)
    block2:
        jump block3(v1)
    block3(v16: i64):
        return
    }";
    let function = &cranelift_reader::parse_functions(text).unwrap()[0];
    let found = Uniformity::new(&meetpoint_cranelift::Clif(function));
    let mut numbers: Vec<_> = found.divergent_values().map(|value| value.as_u32()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(10..=16));
}

#[test]
fn sparse() {
    let text = "f:
.L0:
\t<entry-point>
\tadd.32      %r1 <- $1, $2
\tsext.64     %r2 <- (32) %r1
\tadd.32      %r3 <- %arg1, %r1
\tload.32     %r4 <- 0[%r2]
\tcall.32     %r5 <- g
\tadd.64      %r6 <- local, $4
\tret.32      %r1
";
    let module = meetpoint_sparse::Module::parse(text).unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    let found = Uniformity::new(&function);
    let uniform = function.values().filter(|&value| !found.is_divergent(value));
    assert_eq!(Vec::from_iter(uniform.map(|value| function.value_name(value))), ["%r1", "%r2"]);
}

fn check_mir(text: &str) {
    let module = meetpoint_mir::Module::parse(text).unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    let found = Uniformity::new(&function);
    for (value, name) in function.values().map(|value| (value, function.value_name(value))) {
        assert_eq!(found.is_divergent(value), name.starts_with("%d"), "{name}");
    }
}
