// SPDX-License-Identifier: GPL-2.0
/*
 * Details: who made an operation, from where and for what, and what its rule has
 * read of it. Operations that are alike share one note, which waits in its feed's
 * table and is only added to. So names are looked up once a second, not at each hit.
 */

#include <linux/net.h>
#include <linux/slab.h>
#include <net/inet_sock.h>
#include <net/ipv6.h>

#include "details.h"
#include "notes.h"

/* Added to a detail's operations as it leaves the table, so that nobody adds any more. */
#define POSTED		S64_MIN
#define PEER_SIZE	sizeof(struct in6_addr)

/**
 * struct likeness - what operations that are alike have in common, beside their fields
 * @origin: where they came from
 * @program: the program's open file, only as a number
 * @cgroup: its ID
 * @probe: its ID
 * @comm: the process's name
 * @counter: or 0
 * @nr_fields: the rest are 0
 */
struct likeness {
	struct pai_origin origin;
	unsigned long program;
	u64 cgroup, probe;
	char comm[TASK_COMM_LEN];
	u32 counter, nr_fields;
};

/**
 * struct detail - operations that are alike
 * @node: in its feed's table
 * @key: see there
 * @fields: a copy of the note's, which may be freed before a reader is done with this
 * @ops: how many
 * @nr_peers: if it has no peer, how many have been given details of their own
 * @note: until it is posted
 * @rcu: for freeing it
 */
struct detail {
	struct hlist_node node;
	struct likeness key;
	u32 fields[PAI_CRYPTO_NR_FIELDS];
	atomic64_t ops;
	unsigned int nr_peers;
	struct pai_note *note;
	struct rcu_head rcu;
};

/* What a first operation has to look up. */
struct names {
	struct pai_crypto_place caller, entry;
	size_t length;
	char paths[PATH_MAX], space[PATH_MAX];
};

/* Not the peer: those have a bound of their own. */
static u64 hash_of(const struct likeness *key, const u32 *fields)
{
	u64 hash = key->origin.caller ^ key->origin.entry << 8 ^ key->program ^
		   key->cgroup << 20 ^ key->probe << 40 ^ key->counter;

	for (u32 i = 0; i < min_t(u32, key->nr_fields, PAI_CRYPTO_FIELD_PEER); i++)
		hash = hash * 31 + fields[i];
	return hash;
}

/* Under RCU. */
static struct detail *find(struct pai_feed *feed, const struct likeness *key, const u32 *fields)
{
	struct detail *detail;

	hash_for_each_possible_rcu(feed->details, detail, node, hash_of(key, fields))
		if (!memcmp(&detail->key, key, sizeof(*key)) &&
		    !memcmp(detail->fields, fields, key->nr_fields * sizeof(*fields)))
			break;
	return detail;
}

static void drop_peer(u32 *peerless, const struct pai_fields *fields)
{
	memcpy(peerless, fields->field, sizeof(fields->field));
	memset(peerless + PAI_CRYPTO_FIELD_PEER, 0, PEER_SIZE);
}

/* Where a new peer's operations go if there is no room to name it; or NULL. Under RCU. */
static noinline struct detail *find_peerless(struct pai_feed *feed, const struct likeness *key,
					     const struct pai_fields *fields)
{
	u32 peerless[PAI_CRYPTO_NR_FIELDS];
	struct detail *detail;

	drop_peer(peerless, fields);
	detail = find(feed, key, peerless);
	if (detail && READ_ONCE(detail->nr_peers) < PAI_CRYPTO_MAX_PEERS &&
	    READ_ONCE(feed->nr_details) < PAI_CRYPTO_MAX_DETAILS)
		return NULL;
	return detail;
}

/* The feeds of @set for which the operations are the first of their kind. Under RCU. */
static u32 add_to_known(u32 set, const struct likeness *key, const struct pai_fields *fields)
{
	struct pai_feed *feed;
	struct detail *detail;
	u32 left = 0;

	pai_for_each_feed(feed, set) {
		if (!(feed->scope.flags & PAI_CRYPTO_SCOPE_DETAILS) ||
		    (feed->cgroup && !task_under_cgroup_hierarchy(current, feed->cgroup)))
			continue;
		detail = find(feed, key, fields->field);
		if (!detail && fields->nr > PAI_CRYPTO_FIELD_PEER)
			detail = find_peerless(feed, key, fields);
		if (detail && atomic64_add_return(fields->ops, &detail->ops) > 0)
			continue;
		if (READ_ONCE(feed->nr_details) < PAI_CRYPTO_MAX_DETAILS)
			left |= feed->bit;
		else
			atomic64_inc(&feed->lost);
	}
	return left;
}

/* A path that finds no room is empty. Drops the reference to @file, which may be NULL. */
static void add_path(struct names *names, struct file *file)
{
	char *path = file ? d_path(file_user_path(file), names->space, PATH_MAX) : NULL;

	/* Leave room for the NULs of all three. */
	if (IS_ERR_OR_NULL(path) || names->length + strlen(path) + 3 > PATH_MAX)
		path = "";
	names->length += strscpy(names->paths + names->length, path, PATH_MAX - names->length) + 1;
	if (file)
		fput(file);
}

static void add_place(struct names *names, struct pai_crypto_place *place, unsigned long address)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	*place = (struct pai_crypto_place){};
	if (mmap_read_lock_killable(current->mm)) {
		add_path(names, NULL);
		return;
	}
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file) {
		file = get_file(vma->vm_file);
		place->start = vma->vm_start;
		place->end = vma->vm_end;
		place->offset = address - vma->vm_start + (vma->vm_pgoff << PAGE_SHIFT);
		if (!pai_is_on_fuse(file_inode(file)))
			place->inode = d_inode(file_user_path(file)->dentry)->i_ino;
	}
	mmap_read_unlock(current->mm);
	add_path(names, file);
}

/* To be freed; or NULL. Sleeps. */
static struct names *look_up_names(const struct pai_origin *origin)
{
	struct names *names = kmalloc(sizeof(*names), GFP_KERNEL | __GFP_NOWARN);

	if (!names)
		return NULL;
	names->length = 0;
	add_path(names, pai_get_program(current->mm));
	/* A call that ends its function returns to the start of the next. */
	add_place(names, &names->caller, origin->caller - 1);
	add_place(names, &names->entry, origin->entry);
	return names;
}

/* With the feed's lock held, and under RCU. NULL after counting a loss. */
static struct detail *find_or_make(struct pai_feed *feed, const struct likeness *key,
				   const u32 *fields, const struct names *names,
				   const char *library)
{
	struct detail *detail = find(feed, key, fields);
	struct pai_crypto_note *text;
	struct pai_subject subject;

	lockdep_assert_held(&feed->lock);
	if (detail)
		return detail;
	if (feed->nr_details < PAI_CRYPTO_MAX_DETAILS)
		detail = kzalloc(sizeof(*detail), GFP_ATOMIC | __GFP_NOWARN);
	if (!detail) {
		atomic64_inc(&feed->lost);
		return NULL;
	}
	pai_subject_of(&subject, current);
	detail->note = pai_note_with_paths(feed, PAI_CRYPTO_NOTE_DETAIL, &subject, names->paths,
					   names->length - 1);
	if (!detail->note) {
		kfree(detail);
		return NULL;
	}
	detail->key = *key;
	memcpy(detail->fields, fields, sizeof(detail->fields));
	text = pai_note_text(detail->note);
	text->counter = key->counter;
	text->tag = key->origin.tag | key->origin.protocol;
	text->caller = names->caller;
	text->entry = names->entry;
	memcpy(text->fields, fields, sizeof(text->fields));
	strscpy(text->library, library, sizeof(text->library));
	hash_add_rcu(feed->details, &detail->node, hash_of(key, fields));
	WRITE_ONCE(feed->nr_details, feed->nr_details + 1);
	if (feed->nr_details == PAI_CRYPTO_MAX_DETAILS / 2)
		wake_up_interruptible(&feed->wait);
	return detail;
}

/* Each kind of operation has a few peers, so that a busy one cannot crowd out a rare one. */
static void add_first(struct pai_feed *feed, const struct likeness *key,
		      const struct pai_fields *fields, const struct names *names,
		      const char *library)
{
	u32 peerless[PAI_CRYPTO_NR_FIELDS];
	struct detail *detail;

	drop_peer(peerless, fields);
	spin_lock(&feed->lock);
	detail = find_or_make(feed, key, peerless, names, library);
	if (detail && fields->nr > PAI_CRYPTO_FIELD_PEER &&
	    detail->nr_peers < PAI_CRYPTO_MAX_PEERS && feed->nr_details < PAI_CRYPTO_MAX_DETAILS) {
		WRITE_ONCE(detail->nr_peers, detail->nr_peers + 1);
		detail = find_or_make(feed, key, fields->field, names, library);
	}
	if (detail)
		atomic64_add(fields->ops, &detail->ops);
	spin_unlock(&feed->lock);
}

static noinline void add_new(u32 set, const struct likeness *key, const struct pai_fields *fields,
			     const char *library)
{
	struct names *names = look_up_names(&key->origin);
	struct pai_feed *feed;

	if (!names) {
		pai_feeds_lose(set);
		return;
	}
	rcu_read_lock();
	pai_for_each_feed(feed, set)
		if (feed->scope.flags & PAI_CRYPTO_SCOPE_DETAILS)
			add_first(feed, key, fields, names, library);
	rcu_read_unlock();
	kfree(names);
}

/* Any other descriptor than a connected TCP or UDP socket's leaves the fields 0. */
static noinline void read_socket(struct pai_fields *fields)
{
	struct socket *socket;
	struct in6_addr peer;
	struct sock *sk;
	int err;

	socket = sockfd_lookup(fields->socket - 1, &err);
	if (!socket)
		return;
	sk = socket->sk;
	if (sk && (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) && sk->sk_dport) {
		ipv6_addr_set_v4mapped(sk->sk_daddr, &peer);
#if IS_ENABLED(CONFIG_IPV6)
		if (sk->sk_family == AF_INET6)
			peer = sk->sk_v6_daddr;
#endif
		fields->field[PAI_CRYPTO_FIELD_PORT] = fields->serves ? sk->sk_num :
									ntohs(sk->sk_dport);
		memcpy(fields->field + PAI_CRYPTO_FIELD_PEER, &peer, PEER_SIZE);
		fields->nr = PAI_CRYPTO_NR_FIELDS;
	}
	sockfd_put(socket);
}

/**
 * pai_detail_add() - tell feeds more of an operation
 * @set: those that want it
 * @probe: what the current task has hit
 * @regs: the task's
 * @call: what the call has come to
 * @origin: where it came from
 *
 * Context: The probe's handler. Sleeps.
 */
void pai_detail_add(u32 set, const struct pai_probe *probe, const struct pt_regs *regs,
		    const struct pai_call *call, const struct pai_origin *origin)
{
	const struct pai_rules *rules = &probe->library->rules;
	struct pai_fields fields;
	struct likeness key;
	bool read;

	pagefault_disable();
	read = pai_rule_describe(rules, probe->rule, regs, call, &fields);
	pagefault_enable();
	if (!read)
		pai_feeds_lose(set);
	if (!read || !fields.ops)
		return;
	if (fields.socket)
		read_socket(&fields);
	rcu_read_lock();
	key = (struct likeness){
		*origin, (unsigned long)rcu_access_pointer(current->mm->exe_file),
		cgroup_id(task_dfl_cgroup(current)), probe->id,
		.counter = call->counter, .nr_fields = fields.nr,
	};
	memcpy(key.comm, current->group_leader->comm, sizeof(key.comm));
	set = add_to_known(set, &key, &fields);
	rcu_read_unlock();
	if (set)
		add_new(set, &key, &fields, rules->shape.name);
}

/* Not while notes pile up: details must leave room for those about files and gaps. */
bool pai_details_due(struct pai_feed *feed)
{
	unsigned int nr = READ_ONCE(feed->nr_details);

	if (READ_ONCE(feed->nr_notes) >= PAI_CRYPTO_MAX_NOTES / 8)
		return false;
	return nr >= PAI_CRYPTO_MAX_DETAILS / 2 ||
	       (nr && time_after_eq(jiffies, READ_ONCE(feed->detailed_at) + HZ));
}

/* With the feed's lock held. */
static void post(struct pai_feed *feed, struct detail *detail)
{
	s64 ops = atomic64_xchg(&detail->ops, POSTED);

	hash_del_rcu(&detail->node);
	WRITE_ONCE(feed->nr_details, feed->nr_details - 1);
	pai_note_text(detail->note)->ops = ops;
	if (!ops || !pai_note_add(feed, detail->note))
		pai_note_put(detail->note);
	kfree_rcu(detail, rcu);
}

/* Makes notes of all details so far. Sleeps. */
void pai_details_post(struct pai_feed *feed)
{
	struct hlist_node *next;
	struct detail *detail;

	WRITE_ONCE(feed->detailed_at, jiffies);
	for (int bucket = 0; bucket < HASH_SIZE(feed->details); bucket++) {
		if (hlist_empty(&feed->details[bucket]))
			continue;
		spin_lock(&feed->lock);
		hlist_for_each_entry_safe(detail, next, &feed->details[bucket], node)
			post(feed, detail);
		spin_unlock(&feed->lock);
		cond_resched();
	}
}
