drop event trigger if exists pgsluice_changed;
drop event trigger if exists pgsluice_dropped;
create event trigger pgsluice_changed on ddl_command_end execute function pgsluice.on_ddl();
create event trigger pgsluice_dropped on sql_drop execute function pgsluice.on_ddl();
alter event trigger pgsluice_changed enable always;
alter event trigger pgsluice_dropped enable always;
