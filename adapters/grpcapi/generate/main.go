// Command generate does protoc's job for one file with no imports, so that only Go is needed. It
// writes the generated code to the working directory.
package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	if err := generateCode(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generateCode(ctx context.Context, name string) error {
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{}, SourceInfoMode: protocompile.SourceInfoStandard}
	files, err := compiler.Compile(ctx, name)
	if err != nil {
		return err
	}
	request, err := proto.Marshal(&pluginpb.CodeGeneratorRequest{
		FileToGenerate: []string{name}, Parameter: new("paths=source_relative"),
		ProtoFile: []*descriptorpb.FileDescriptorProto{protodesc.ToFileDescriptorProto(files[0])},
	})
	if err != nil {
		return err
	}
	return errors.Join(
		runPlugin(exec.CommandContext(ctx, "go", "tool", "protoc-gen-go"), request),
		runPlugin(exec.CommandContext(ctx, "go", "tool", "protoc-gen-go-grpc"), request))
}

func runPlugin(plugin *exec.Cmd, request []byte) error {
	plugin.Stdin, plugin.Stderr = bytes.NewReader(request), os.Stderr
	output, err := plugin.Output()
	if err != nil {
		return err
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return err
	}
	if response.Error != nil {
		return errors.New(response.GetError())
	}
	for _, file := range response.GetFile() {
		err = errors.Join(err, os.WriteFile(file.GetName(), []byte(file.GetContent()), 0o600))
	}
	return err
}
