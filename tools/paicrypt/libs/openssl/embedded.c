// SPDX-License-Identifier: GPL-2.0
/*
 * A copy that is linked into another file. A linker keeps an archive's members together, so
 * we take one stretch of the code for the library. What lies outside that is its caller.
 * Too short a stretch would count inner calls; too long a one only misnames a caller.
 */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

/* No member has more code than this, before its first public function or after its last. */
#define MARGIN	(64 << 10)

static const char *const prefixes[] = {
	"ossl_", "OSSL_", "OPENSSL_", "CRYPTO_", "EVP_", "SSL_", "X509", "ASN1_", "BIO_", "BN_",
	"PEM_", "PKCS", "CMS_", "OCSP_", "RAND_", "RSA_", "DSA_", "DH_", "EC_", "ECDSA_", "ECDH_",
	"HMAC", "CMAC_", "SHA1_", "SHA256_", "SHA512_", "MD2_", "MD4_", "MD5_", "MDC2_",
	"RIPEMD160_", "WHIRLPOOL_", "AES_", "DES_", "BF_", "CAST_", "RC2_", "RC4", "IDEA_", "SEED_",
	"Camellia_", "TLS_", "TLSv1_", "DTLS", "ssl3_", "tls1_", "dtls1_", NULL
};

/* One of these is on the stack whenever libssl is. */
static const char *const tls_prefixes[] = {
	"SSL_", "ssl3_", "dtls1_", "ossl_statem_", "ossl_quic_", NULL
};

struct stretch {
	__u64 start, end;
};

typedef void visit_symbol(struct copy *copy, const char *name, const GElf_Sym *symbol, void *data);

static bool has_prefix(const char *name, const char *const *prefix)
{
	while (*prefix && (**prefix != *name || strncmp(name, *prefix, strlen(*prefix))))
		prefix++;
	return *prefix;
}

static void visit_functions(struct copy *copy, visit_symbol *visit, void *data)
{
	struct image *image = copy->plan->image;
	struct section symbols = image_section(image, ".symtab"), names;
	GElf_Sym symbol;

	names = symbols.size ? image_section(image, ".strtab") : image->dynstr;
	if (!symbols.size)
		symbols = image_section(image, ".dynsym");
	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
		const char *name = section_string(&names, names.header.sh_addr + symbol.st_name);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    image_code_offset(image, symbol.st_value))
			visit(copy, name, &symbol, data);
	}
}

static void include(struct stretch *stretch, __u64 start, __u64 end)
{
	stretch->start = MIN(stretch->start, start);
	stretch->end = MAX(stretch->end, end);
}

/* The linker puts a function's rare cases, and a constructor, before the program's own code. */
static bool is_apart(const char *name)
{
	return strstr(name, ".cold") || !strcmp(name, "OPENSSL_cpuid_setup");
}

static void include_named(struct copy *copy, const char *name, const GElf_Sym *symbol, void *data)
{
	if (has_prefix(name, prefixes) && !is_apart(name))
		include(data, symbol->st_value, symbol->st_value + 1);
}

static void include_any(struct copy *copy, const char *name, const GElf_Sym *symbol, void *data)
{
	if (symbol->st_size)
		include(data, symbol->st_value, symbol->st_value + 1);
}

static void include_provided(struct copy *copy, struct stretch *stretch)
{
	for (size_t i = 0; i < copy->nr_algorithms; i++) {
		for (int number = 0; number < MAX_FUNCTIONS; number++) {
			__u64 start = algorithm_function(copy, &copy->algorithms[i], number);

			if (image_code_offset(copy->plan->image, start))
				include(stretch, start, start + 1);
		}
	}
}

/* These frames are only for include_called(), and the mark keeps a function out there. */
static void keep_out(struct copy *copy, const char *name, const GElf_Sym *symbol, void *data)
{
	struct function *function = frames_function(plan_frames(copy->plan), symbol->st_value);

	if (function && is_apart(name))
		function->flags = PAI_CRYPTO_FRAME_HIDES;
}

/* The functions near its ends, whole, and those that they call. */
static void include_called(struct plan *plan, struct stretch *stretch)
{
	const struct frames *frames = plan_frames(plan);
	const struct stretch named = *stretch;

	for (size_t i = 0; i < frames->nr; i++) {
		struct targets targets = { { &frames->functions[i] }, 1 };
		__u64 start = frames->functions[i].start;

		if (start < named.start || start >= named.end ||
		    (start - named.start > MARGIN && named.end - start > MARGIN))
			continue;
		find_targets(plan, start, true, &targets);
		find_targets(plan, start, false, &targets);
		for (size_t j = 0; j < targets.nr; j++) {
			const struct function *target = targets.function[j];

			if (!target->flags)
				include(stretch, target->start, target->end);
		}
	}
}

/* Only the functions within the code have frames. */
static void set_code(struct plan *plan, __u64 start, __u64 end)
{
	GElf_Phdr *code = &plan->image->code;

	start = MAX(start, code->p_vaddr);
	code->p_filesz = MIN(end, code->p_vaddr + code->p_filesz) - start;
	code->p_offset += start - code->p_vaddr;
	code->p_vaddr = start;
	frames_close(&plan->frames);
	plan->frames = (struct frames){};
}

static void mark_function(struct copy *copy, const char *name, const GElf_Sym *symbol, void *data)
{
	struct function *function = frames_function(plan_frames(copy->plan), symbol->st_value);

	if (!function)
		return;
	/* Node exports every function. */
	function->internal = true;
	function->public |= isupper((unsigned char)*name) || !strncmp(name, "d2i_", 4) ||
			    !strncmp(name, "i2d_", 4);
	if (has_prefix(name, tls_prefixes))
		function->flags |= PAI_CRYPTO_FRAME_PROTOCOL;
}

/* The calls that start a handshake jump to it, and leave no frame. */
static void mark_state_machine(struct copy *copy)
{
	const char *name = "state_machine";
	struct function *function;
	__u64 start;

	find_by_name(copy->plan, &name, 1, &start);
	function = frames_function(plan_frames(copy->plan), start);
	if (function)
		function->flags |= PAI_CRYPTO_FRAME_PROTOCOL;
}

bool openssl_narrow(struct copy *copy)
{
	struct stretch stretch = { -1ULL, 0 }, all = stretch;

	if (!image_code_offset(copy->plan->image, openssl_function(copy, "EVP_DigestInit_ex")))
		return false;
	visit_functions(copy, include_named, &stretch);
	include_provided(copy, &stretch);
	if (stretch.start >= stretch.end)
		return false;
	/* The stubs by which it calls other files have no symbols, and come before all that do. */
	visit_functions(copy, include_any, &all);
	include(&all, stretch.start, stretch.end);
	set_code(copy->plan, stretch.start - MIN(stretch.start - all.start, MARGIN),
		 stretch.end + MARGIN);
	visit_functions(copy, keep_out, NULL);
	include_called(copy->plan, &stretch);
	set_code(copy->plan, stretch.start, stretch.end);
	visit_functions(copy, mark_function, NULL);
	mark_state_machine(copy);
	return true;
}
