package destination

import (
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/phrase"
)

func TestTheSystemsNetworkErrorsAreTranslated(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.ECONNRESET:   "bên kia ngắt kết nối giữa chừng",
		syscall.ECONNREFUSED: "kết nối bị từ chối",
		syscall.EPIPE:        "kết nối bị đóng",
		syscall.EHOSTUNREACH: "không có đường mạng tới máy chủ",
		syscall.EACCES:       "kết nối bị lỗi (permission denied)",
	} {
		err := &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", errno)}
		require.Equal(t, want, Describe(err).In(phrase.Vietnamese))
	}
}
