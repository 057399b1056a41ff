target triple = "amdgcn-amd-amdhsa"

@__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 9402
