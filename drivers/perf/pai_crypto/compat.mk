# SPDX-License-Identifier: GPL-2.0
# Makes compat-have.h: PAI_HAVE_X is 1 if the part X of compat-probe.c compiles.
# PAI_EXPORTS_f is 1 if the kernel exports f, for functions that no installed header has.
# Stable kernels backport interfaces, so a version number would not tell.

pai-have := $(pai-dir)/compat-have.h

quiet_cmd_pai_probe = PROBE   $@
      cmd_pai_probe = : $(KERNELRELEASE); mkdir -p $(@D); {				\
	for part in $$(sed -n 's/.*ifdef PROBE_//p' $<); do				\
		have=0;									\
		$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS)		\
			-include $(srctree)/include/linux/compiler_types.h		\
			$(KBUILD_CFLAGS) -DMODULE -DKBUILD_MODNAME='"probe"' -Wno-error	\
			-Werror=implicit-function-declaration -DPROBE_$$part		\
			-fsyntax-only $< 2>/dev/null && have=1;				\
		echo "$(pound)define PAI_HAVE_$$part $$have";				\
	done;										\
	for name in cifs_arc4_crypt michael_mic; do					\
		have=0; grep -qsw $$name $(objtree)/Module.symvers && have=1;		\
		echo "$(pound)define PAI_EXPORTS_$$name $$have";			\
	done;										\
	have=0; grep -qsa bpf_get_cpu_time_counter $(objtree)/vmlinux && have=1;	\
	echo "$(pound)define PAI_HAVE_TIME_KFUNCS $$have"; } >$@

$(obj)/$(pai-have): $(src)/$(pai-dir)/compat-probe.c FORCE
	$(call if_changed,pai_probe)

$(addprefix $(obj)/,$(pai-objs) kunit/exports.o): $(obj)/$(pai-have)
$(obj)/kunit: $(obj)/$(pai-have)
targets += $(pai-have)
clean-files += $(pai-have)
