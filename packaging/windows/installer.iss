; UNTRIED. An installer for Inno Setup 6.3 or later, made from the folder that build.py leaves:
;   iscc /DVersion=0.1.0 packaging\windows\installer.iss
#define Program "{app}\Tree Workbench.exe"

[Setup]
AppName=Tree Workbench
AppVersion={#Version}
DefaultDirName={autopf}\Tree Workbench
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DisableProgramGroupPage=yes
UninstallDisplayIcon={#Program}
OutputDir=..\..\dist
OutputBaseFilename=tree-workbench-setup

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\..\dist\tree-workbench\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Tree Workbench"; Filename: "{#Program}"

[Registry]
Root: HKA; Subkey: "Software\Classes\.stream\OpenWithProgids"; ValueType: string; ValueName: "TreeWorkbench.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.model\OpenWithProgids"; ValueType: string; ValueName: "TreeWorkbench.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\TreeWorkbench.File"; ValueType: string; ValueData: "Tree Workbench file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\TreeWorkbench.File\DefaultIcon"; ValueType: string; ValueData: "{#Program},0"
Root: HKA; Subkey: "Software\Classes\TreeWorkbench.File\shell\open\command"; ValueType: string; ValueData: """{#Program}"" ""%1"""
