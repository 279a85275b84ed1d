// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that use libcrypto in lawful but unusual ways.
 *
 *	ssl-detour async|fibers		two signatures pause in RSA_sign, around 7 MD5 digests
 *	ssl-detour longjmp		100 signatures are abandoned, each before 2 MD5 digests
 *	ssl-detour plain		7 MD5 digests
 *	ssl-detour sibling		7 MD5 digests, and 7 in a process made with CLONE_PARENT
 *	ssl-detour headless		100 MD5 digests after a line, without a main thread
 *	ssl-detour idle PROCESSES	so many processes wait for the end of stdin
 *
 * The first three end with 3 ordinary signatures and 7 more digests. All print the
 * same in every run.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <err.h>
#include <openssl/async.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/rsa.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(call)	do { if (!(call)) errx(1, "not so: %s", #call); } while (0)
#define KEY_BYTES	64

static unsigned char chain[32];
static void (*detour)(void);
static ucontext_t home, fiber[2];
static jmp_buf escape;
static int running;
static RSA *rsa;

static void digests(int count)
{
	while (count--)
		CHECK(EVP_Digest(chain, sizeof(chain), chain, NULL, EVP_md5(), NULL));
}

static int private_encrypt(int size, const unsigned char *from, unsigned char *to,
			   struct rsa_st *key, int padding)
{
	if (detour)
		detour();
	return RSA_meth_get_priv_enc(RSA_PKCS1_OpenSSL())(size, from, to, key, padding);
}

static void make_key(void)
{
	RSA_METHOD *method = RSA_meth_dup(RSA_PKCS1_OpenSSL());
	BIGNUM *exponent = BN_new();

	rsa = RSA_new();
	CHECK(RSA_meth_set_priv_enc(method, private_encrypt) && RSA_set_method(rsa, method));
	CHECK(BN_set_word(exponent, RSA_F4));
	CHECK(RSA_generate_key_ex(rsa, 8 * KEY_BYTES, exponent, NULL));
}

static void sign(void)
{
	unsigned char hash[32] = {}, signature[KEY_BYTES];
	unsigned int size;

	CHECK(RSA_sign(NID_sha256, hash, sizeof(hash), signature, &size, rsa));
	CHECK(RSA_verify(NID_sha256, hash, sizeof(hash), signature, size, rsa));
	puts("signed");
}

static void pause_job(void)
{
	CHECK(ASYNC_pause_job());
}

static int sign_job(void *nothing)
{
	sign();
	return !nothing;
}

/* The first to pause is the first to go on, which no single stack allows. */
static void with_jobs(void)
{
	ASYNC_WAIT_CTX *wait = ASYNC_WAIT_CTX_new();
	struct async_job_st *job[2] = {};
	int result;

	detour = pause_job;
	for (int i = 0; i < 2; i++)
		CHECK(ASYNC_start_job(&job[i], wait, &result, sign_job, NULL, 0) == ASYNC_PAUSE);
	digests(7);
	for (int i = 0; i < 2; i++)
		CHECK(ASYNC_start_job(&job[i], wait, &result, sign_job, NULL, 0) == ASYNC_FINISH);
}

static void yield(void)
{
	CHECK(!swapcontext(&fiber[running], &home));
}

static void run_fibers(void)
{
	for (running = 0; running < 2; running++)
		CHECK(!swapcontext(&home, &fiber[running]));
}

static void with_fibers(void)
{
	static char stack[2][1 << 18];

	detour = yield;
	for (int i = 0; i < 2; i++) {
		CHECK(!getcontext(&fiber[i]));
		fiber[i].uc_stack = (stack_t){ .ss_sp = stack[i], .ss_size = sizeof(stack[i]) };
		fiber[i].uc_link = &home;
		makecontext(&fiber[i], sign, 0);
	}
	run_fibers();
	digests(7);
	run_fibers();
}

static void jump(void)
{
	longjmp(escape, 1);
}

/* Below the abandoned frames, which stay as they were. */
static void deep_digest(void)
{
	volatile char gap[16384];

	gap[0] = 1;
	digests(gap[0]);
}

static void with_longjmp(void)
{
	detour = jump;
	for (volatile int i = 0; i < 100; i++) {
		if (!setjmp(escape))
			sign();
		deep_digest();
		digests(1);
	}
}

static void print_chain(void)
{
	for (int i = 0; i < MD5_DIGEST_LENGTH; i++)
		printf("%02x", chain[i]);
	putchar('\n');
}

static void *survivor(void *main_thread)
{
	CHECK(!pthread_join((pthread_t)main_thread, NULL));
	puts("ready");
	getchar();
	digests(100);
	print_chain();
	exit(0);
}

static void idle(int processes)
{
	for (int i = 1; i < processes; i++) {
		pid_t child = fork();

		CHECK(child >= 0);
		if (!child)
			_exit(getchar() != EOF);
	}
	puts("ready");
	getchar();
	for (int status; wait(&status) > 0;)
		CHECK(!status);
}

static void with_sibling(void)
{
	int ended[2];
	char none;

	CHECK(!pipe(ended));
	if (!syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)) {
		digests(7);
		_exit(0);
	}
	close(ended[1]);
	CHECK(!read(ended[0], &none, 1));
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	pthread_t thread;

	setlinebuf(stdout);
	if (!strcmp(way, "idle") && argc == 3) {
		idle(atoi(argv[2]));
		return 0;
	}
	if (!strcmp(way, "headless")) {
		CHECK(!pthread_create(&thread, NULL, survivor, (void *)pthread_self()));
		/* pthread_exit() needs libgcc_s, which a guest may lack. */
		syscall(SYS_exit, 0);
	}
	if (!strcmp(way, "sibling")) {
		with_sibling();
	} else if (strcmp(way, "plain")) {
		make_key();
		if (!strcmp(way, "async"))
			with_jobs();
		else if (!strcmp(way, "fibers"))
			with_fibers();
		else if (!strcmp(way, "longjmp"))
			with_longjmp();
		else
			errx(2, "no way '%s'", way);
		detour = NULL;
		for (int i = 0; i < 3; i++)
			sign();
	}
	digests(7);
	print_chain();
	return 0;
}
