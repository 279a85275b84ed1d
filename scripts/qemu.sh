# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2317 # callers use the variables; "cached" calls functions by name
# Shared by the scripts that boot guests, after lib.sh.

# Any of these on a console fails the run.
COMPLAINTS='WARNING:|BUG:|BUG at|Oops|UBSAN:|Kernel panic|CFI failure|INFO: (possible|trying|task|rcu)'

this_boot=$(digest </proc/sys/kernel/random/boot_id)

# /dev/kvm can exist and not work, so see whether a kernel boots with it.
try_kvm() {
	in_tools timeout -s KILL 10 qemu-system-x86_64 -accel kvm -cpu host -nodefaults \
		-display none -no-reboot -serial "file:$1/console" -kernel "$2" \
		-m 512 -append 'console=ttyS0 panic=-1' || true
}

kvm_works() {
	local trial

	[ -z "${PAI_NO_KVM:-}" ] && [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo || return 1
	trial=$(cached "kvm-$this_boot" try_kvm "$1")
	grep -qs 'Unable to mount root' "$trial/console"
}

# An emulated TSC is the host's. A guest that measures it on a busy host can be far off.
measure_tsc() {
	in_tools gcc -O2 -o "$1/tsc-khz" "$TOP/scripts/tsc-khz.c"
	in_tools "$1/tsc-khz" >"$1/khz"
}

# choose_x86_cpu VMLINUZ: sets accel to QEMU's arguments, and tsc to the kernel's.
choose_x86_cpu() {
	accel=(-accel kvm -cpu host) tsc=
	! kvm_works "$1" || return 0
	accel=(-accel "tcg,thread=multi" -cpu "max,la57=off")
	tsc=$(cached "tsc-$this_boot" measure_tsc)
	tsc="tsc=reliable no_timer_check tsc_early_khz=$(<"$tsc/khz")"
}
