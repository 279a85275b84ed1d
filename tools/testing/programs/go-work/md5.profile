GO PREPROFILE V1
crypto/md5.Sum
crypto/md5.(*digest).checkSum
4 1000
