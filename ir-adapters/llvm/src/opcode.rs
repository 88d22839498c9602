//! LLVM's instructions, by name.

macro_rules! opcodes {
    ($($variant:ident $keyword:literal)*) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
            /// None of LLVM 22's. It reaches to the end of its line, and reads every value named
            /// there.
            Unknown,
        }

        impl Opcode {
            #[inline]
            pub(crate) fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The opcode as it is written, such as `"getelementptr"`, or `"unknown"`.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                    Self::Unknown => "unknown",
                }
            }
        }
    };
}

// `is_terminator`, `is_binary` and `is_cast` rely on this order.
opcodes! {
    Ret "ret" Br "br" Switch "switch" IndirectBr "indirectbr" Invoke "invoke" CallBr "callbr"
    Resume "resume" CatchSwitch "catchswitch" CatchRet "catchret" CleanupRet "cleanupret"
    Unreachable "unreachable"

    Add "add" FAdd "fadd" Sub "sub" FSub "fsub" Mul "mul" FMul "fmul" UDiv "udiv" SDiv "sdiv"
    FDiv "fdiv" URem "urem" SRem "srem" FRem "frem" Shl "shl" LShr "lshr" AShr "ashr" And "and"
    Or "or" Xor "xor"

    Trunc "trunc" ZExt "zext" SExt "sext" FpTrunc "fptrunc" FpExt "fpext" FpToUi "fptoui"
    FpToSi "fptosi" UiToFp "uitofp" SiToFp "sitofp" PtrToInt "ptrtoint" PtrToAddr "ptrtoaddr"
    IntToPtr "inttoptr" BitCast "bitcast" AddrSpaceCast "addrspacecast"

    FNeg "fneg" ICmp "icmp" FCmp "fcmp" Phi "phi" Select "select" Freeze "freeze" Call "call"
    VaArg "va_arg" Alloca "alloca" Load "load" Store "store" Fence "fence" CmpXchg "cmpxchg"
    AtomicRmw "atomicrmw" GetElementPtr "getelementptr" ExtractElement "extractelement"
    InsertElement "insertelement" ShuffleVector "shufflevector" ExtractValue "extractvalue"
    InsertValue "insertvalue" LandingPad "landingpad" CatchPad "catchpad" CleanupPad "cleanuppad"
}

impl Opcode {
    fn is_between(self, first: Self, last: Self) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        self.is_between(Self::Ret, Self::Unreachable)
    }

    /// Whether it is arithmetic or logic on two operands of the result's type.
    pub fn is_binary(self) -> bool {
        self.is_between(Self::Add, Self::Xor)
    }

    /// Whether it converts one operand `to` a type.
    pub fn is_cast(self) -> bool {
        self.is_between(Self::Trunc, Self::AddrSpaceCast)
    }

    /// Whether it is `call`, `invoke` or `callbr`.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    /// Whether it receives an exception, and so must come first after its block's phis.
    pub fn is_exception_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch)
    }
}
