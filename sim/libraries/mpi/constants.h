// The types and constants of MPI.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MPI_VERSION 3
#define MPI_SUBVERSION 1

typedef struct fenceline_mpi_comm* MPI_Comm;
typedef struct fenceline_mpi_datatype* MPI_Datatype;
typedef struct fenceline_mpi_errhandler* MPI_Errhandler;
typedef struct fenceline_mpi_file* MPI_File;
typedef struct fenceline_mpi_group* MPI_Group;
typedef struct fenceline_mpi_info* MPI_Info;
typedef struct fenceline_mpi_message* MPI_Message;
typedef struct fenceline_mpi_op* MPI_Op;
typedef struct fenceline_mpi_request* MPI_Request;
typedef struct fenceline_mpi_win* MPI_Win;
typedef ptrdiff_t MPI_Aint;
typedef long long MPI_Count;
typedef long long MPI_Offset;
typedef int MPI_Fint;
typedef void MPI_User_function(void* in, void* inout, int* count, MPI_Datatype* type);

typedef struct MPI_Status {
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  size_t fenceline_bytes;
} MPI_Status;

#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_REQUEST 7
#define MPI_ERR_ROOT 8
#define MPI_ERR_GROUP 9
#define MPI_ERR_OP 10
#define MPI_ERR_TOPOLOGY 11
#define MPI_ERR_DIMS 12
#define MPI_ERR_ARG 13
#define MPI_ERR_UNKNOWN 14
#define MPI_ERR_TRUNCATE 15
#define MPI_ERR_OTHER 16
#define MPI_ERR_INTERN 17
#define MPI_ERR_PENDING 18
#define MPI_ERR_IN_STATUS 19
#define MPI_ERR_LASTCODE 20

#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-1)
#define MPI_PROC_NULL (-2)
#define MPI_ROOT (-3)
#define MPI_UNDEFINED (-32766)
#define MPI_MAX_PROCESSOR_NAME 256
#define MPI_MAX_ERROR_STRING 256
#define MPI_MAX_LIBRARY_VERSION_STRING 256
#define MPI_MAX_OBJECT_NAME 64
#define MPI_BSEND_OVERHEAD 128

enum { MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE };
enum { MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL };
enum { MPI_LOCK_EXCLUSIVE = 1, MPI_LOCK_SHARED };
enum {
  MPI_MODE_NOCHECK = 1,
  MPI_MODE_NOPRECEDE = 2,
  MPI_MODE_NOPUT = 4,
  MPI_MODE_NOSTORE = 8,
  MPI_MODE_NOSUCCEED = 16
};
enum { MPI_MODE_CREATE = 1, MPI_MODE_RDONLY = 2, MPI_MODE_WRONLY = 4, MPI_MODE_RDWR = 8 };
enum { MPI_TAG_UB = 1, MPI_WIN_BASE, MPI_WIN_SIZE, MPI_WIN_MODEL };
enum { MPI_ORDER_C, MPI_ORDER_FORTRAN };
#define MPI_COMM_TYPE_SHARED 1

#define MPI_BOTTOM ((void*)0)
#define MPI_IN_PLACE ((void*)1)
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE ((MPI_Status*)0)

#define MPI_COMM_NULL ((MPI_Comm)0)
#define MPI_DATATYPE_NULL ((MPI_Datatype)0)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)0)
#define MPI_FILE_NULL ((MPI_File)0)
#define MPI_GROUP_NULL ((MPI_Group)0)
#define MPI_INFO_NULL ((MPI_Info)0)
#define MPI_MESSAGE_NULL ((MPI_Message)0)
#define MPI_OP_NULL ((MPI_Op)0)
#define MPI_REQUEST_NULL ((MPI_Request)0)
#define MPI_WIN_NULL ((MPI_Win)0)
#define MPI_COMM_WORLD ((MPI_Comm)1)
#define MPI_COMM_SELF ((MPI_Comm)2)
#define MPI_GROUP_EMPTY ((MPI_Group)1)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)1)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)2)

#define MPI_SUM ((MPI_Op)1)
#define MPI_PROD ((MPI_Op)2)
#define MPI_MAX ((MPI_Op)3)
#define MPI_MIN ((MPI_Op)4)
#define MPI_LAND ((MPI_Op)5)
#define MPI_LOR ((MPI_Op)6)
#define MPI_LXOR ((MPI_Op)7)
#define MPI_BAND ((MPI_Op)8)
#define MPI_BOR ((MPI_Op)9)
#define MPI_BXOR ((MPI_Op)10)
#define MPI_MAXLOC ((MPI_Op)11)
#define MPI_MINLOC ((MPI_Op)12)
#define MPI_REPLACE ((MPI_Op)13)
#define MPI_NO_OP ((MPI_Op)14)

#define MPI_CHAR ((MPI_Datatype)1)
#define MPI_SIGNED_CHAR ((MPI_Datatype)2)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)3)
#define MPI_BYTE ((MPI_Datatype)4)
#define MPI_PACKED ((MPI_Datatype)5)
#define MPI_C_BOOL ((MPI_Datatype)6)
#define MPI_CXX_BOOL ((MPI_Datatype)7)
#define MPI_WCHAR ((MPI_Datatype)8)
#define MPI_SHORT ((MPI_Datatype)9)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)10)
#define MPI_INT ((MPI_Datatype)11)
#define MPI_UNSIGNED ((MPI_Datatype)12)
#define MPI_LONG ((MPI_Datatype)13)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)14)
#define MPI_LONG_LONG ((MPI_Datatype)15)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)16)
#define MPI_INT8_T ((MPI_Datatype)17)
#define MPI_UINT8_T ((MPI_Datatype)18)
#define MPI_INT16_T ((MPI_Datatype)19)
#define MPI_UINT16_T ((MPI_Datatype)20)
#define MPI_INT32_T ((MPI_Datatype)21)
#define MPI_UINT32_T ((MPI_Datatype)22)
#define MPI_INT64_T ((MPI_Datatype)23)
#define MPI_UINT64_T ((MPI_Datatype)24)
#define MPI_AINT ((MPI_Datatype)25)
#define MPI_OFFSET ((MPI_Datatype)26)
#define MPI_COUNT ((MPI_Datatype)27)
#define MPI_FLOAT ((MPI_Datatype)28)
#define MPI_DOUBLE ((MPI_Datatype)29)
#define MPI_LONG_DOUBLE ((MPI_Datatype)30)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)31)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)32)
#define MPI_2INT ((MPI_Datatype)33)
#define MPI_LONG_INT ((MPI_Datatype)34)
#define MPI_FLOAT_INT ((MPI_Datatype)35)
#define MPI_DOUBLE_INT ((MPI_Datatype)36)
#define MPI_LONG_LONG_INT MPI_LONG_LONG
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX
#define MPI_CXX_FLOAT_COMPLEX MPI_C_FLOAT_COMPLEX
#define MPI_CXX_DOUBLE_COMPLEX MPI_C_DOUBLE_COMPLEX
#define MPI_COMPLEX MPI_C_FLOAT_COMPLEX
#define MPI_DOUBLE_COMPLEX MPI_C_DOUBLE_COMPLEX
